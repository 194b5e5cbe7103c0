"""The notation of functions, densities, probabilities and relations."""

from collections.abc import Iterable
from itertools import permutations

import sympy
from msgspec.structs import replace
from sympy import And, Basic, Expr, Or, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from derivations.notation import names
from derivations.notation.boxes import (
    BARS,
    CEILING,
    FLOOR,
    GAP,
    ROUND,
    SQUARE,
    THICK,
    Box,
    Mark,
    Rank,
    Role,
    fenced,
    held,
    joint,
    listed,
    row,
    separated,
    subscript,
    superscript,
)
from derivations.notation.order import is_matrix
from derivations.notation.typesetter import Style, Typesetter, notation
from derivations.phrases import wording
from derivations.phrases.lettering import lettering
from derivations.terms.matrices import Determinant
from derivations.terms.nodes import Density, Indicator, Term
from derivations.terms.written import Bracket, Minus, Power

RELATIONS = {
    "==": ("=", "="), "!=": (r"\ne", "≠"), "<": ("<", "<"), "<=": (r"\le", "≤"), ">": (">", ">"), ">=": (r"\ge", "≥"),
}  # fmt: skip
_OPERATOR_NAMES = {
    sympy.sin: "sin", sympy.cos: "cos", sympy.tan: "tan", sympy.cot: "cot", sympy.sec: "sec", sympy.csc: "csc",
    sympy.asin: "arcsin", sympy.acos: "arccos", sympy.atan: "arctan", sympy.log: "log",
    sympy.sinh: "sinh", sympy.cosh: "cosh", sympy.tanh: "tanh", sympy.coth: "coth",
}  # fmt: skip
_CALL_NAMES = {
    sympy.gamma: Mark(r"\Gamma", "Γ", 0.63),
    sympy.beta: names.word("B"),
    sympy.sign: names.word("sign"),
    sympy.erf: names.word("erf"),
    sympy.erfinv: names.word("erfinv"),
    sympy.erfc: names.word("erfc"),
    sympy.Max: Mark(r"\max", "max", 1.87),
    sympy.Min: Mark(r"\min", "min", 1.67),
    Indicator: Mark(r"\mathbb{I}", "𝕀", 0.39),
}
_FAMILY_LETTERS = {
    "Normal": Mark(r"\mathcal{N}", "Normal", 0.97),
    "MultivariateNormal": Mark(r"\mathcal{N}", "Normal", 0.97),
    "MultivariateT": Mark(r"\mathcal{T}", "MultivariateT", 0.8),
    "Wishart": Mark(r"\mathcal{W}", "Wishart", 1.07),
    "InverseWishart": Mark(r"\mathcal{IW}", "InverseWishart", 1.7),
}
_ZERO_VECTOR = row(Mark(r"\mathbf{0}", "0", 0.58))
_FENCES = {sympy.Abs: BARS, sympy.floor: FLOOR, sympy.ceiling: CEILING}
_DRAWN_FROM = Mark(r" \sim ", " ~ ", 0.78)
_GIVEN = Mark(r" \mid ", " | ", 0.28, 2 * THICK)


def _call(head: Box | Mark, inside: Box, brackets: tuple[Mark, Mark] = ROUND) -> Box:
    first, *scripts = row(head).marks
    # Only a title, as in θ · Beta(θ | a, b), needs a dot before it.
    is_title = first.role is Role.WORD and len(first.text) > 1
    return row(first if is_title else replace(first, role=Role.PLAIN), *scripts, fenced(inside, brackets))


def _listed(items: Iterable[Basic], typeset: Typesetter) -> Box:
    return listed(map(typeset, items))


def _conditional(subjects: Iterable[Basic], given: tuple[Basic, ...], typeset: Typesetter) -> Box:
    left = _listed(subjects, typeset)
    return row(left, _GIVEN, _listed(given, typeset)) if given else left


def _prefixed(name: str, argument: Expr, typeset: Typesetter) -> Box:
    """log θ, log σ² and log Γ(a) need no brackets; log(2π) and log(x!) do."""
    name = lettering().log if name == "log" else name
    head = Mark("\\" + name, name, names.word(name).width)
    box = typeset(argument)
    if isinstance(argument, Bracket):
        return row(head, box, rank=Rank.PREFIXED)
    is_square = isinstance(argument, Power) and argument.args[0].is_Symbol and argument.args[1] == 2
    is_fraction = box.rank is Rank.STACKED and box.marks[0].role is Role.FRACTION
    if box.rank is Rank.ATOM or argument.is_Symbol or is_square or is_fraction:
        return row(head, GAP, box, rank=Rank.PREFIXED, greedy=True)
    return row(head, fenced(box), rank=Rank.PREFIXED)


@notation(*_OPERATOR_NAMES)
def _elementary(expr: Expr, typeset: Typesetter) -> Box:
    if len(expr.args) == 2:
        argument, base = (sympy.log(arg, evaluate=False) for arg in expr.args)
        return typeset.fraction(typeset.in_fraction(argument), typeset.in_fraction(base))
    return _prefixed(_OPERATOR_NAMES[expr.func], expr.args[0], typeset)


@notation(sympy.loggamma)
def _log_gamma(expr: Expr, typeset: Typesetter) -> Box:
    return _prefixed("log", sympy.gamma(expr.args[0], evaluate=False), typeset)


@notation(*_CALL_NAMES)
def _named_call(expr: Expr, typeset: Typesetter) -> Box:
    return _call(_CALL_NAMES[expr.func], _listed(expr.args, typeset))


@notation(AppliedUndef)
def _defined_call(expr: AppliedUndef, typeset: Typesetter) -> Box:
    return _call(names.name(expr.name), _listed(expr.args, typeset))


@notation(sympy.polygamma)
def _polygamma(expr: Expr, typeset: Typesetter) -> Box:
    order, argument = expr.args
    if order in (0, 1, 2):
        return _call(names.name("psi" + "prime" * int(order)), typeset(argument))
    return _call(row(names.name("psi"), superscript(fenced(typeset.script(order)))), typeset(argument))


@notation(type(sympy.EulerGamma))
def _euler_constant(expr: Expr, typeset: Typesetter) -> Box:
    # Its usual letter, γ, would be read as a variable.
    return typeset(Minus(sympy.polygamma(0, 1, evaluate=False)))


@notation(*_FENCES)
def _fence(expr: Expr, typeset: Typesetter) -> Box:
    if isinstance(expr, sympy.Abs) and isinstance(expr.args[0], Determinant):  # two pairs of bars would be a norm
        return fenced(names.determinant(typeset(expr.args[0].args[0])), BARS)
    return fenced(typeset(expr.args[0]), _FENCES[expr.func])


@notation(sympy.factorial)
def _factorial(expr: Expr, typeset: Typesetter) -> Box:
    return row(held(typeset(expr.args[0]), Rank.ATOM), Mark("!", "!", 0.28), rank=Rank.RAISED)


@notation(sympy.binomial)
def _binomial(expr: Expr, typeset: Typesetter) -> Box:
    top, bottom = map(typeset.in_fraction, expr.args)
    if typeset.style is Style.DISPLAY:
        width = max(top.width, bottom.width) + 1.48
    else:
        width = max(top.script_width, bottom.script_width) + 0.92
    return row(Mark(rf"\binom{{{top.latex}}}{{{bottom.latex}}}", f"C({top.text}, {bottom.text})", width, tall=True))


@notation(Density)
def _density(expr: Density, typeset: Typesetter) -> Box:
    head = _FAMILY_LETTERS.get(expr.family) or names.word(expr.family)
    is_multivariate = is_matrix(expr.variate)
    arguments = [_ZERO_VECTOR if is_multivariate and value == 0 else typeset(value) for value in expr.arguments]
    variate = _listed([expr.variate], typeset)
    return _call(head, row(variate, _GIVEN, listed(arguments)) if arguments else variate)


@notation(Term)
def _term(expr: Term, typeset: Typesetter) -> Box:
    if expr.operator not in ("E", "E_under", "Var", "Cov"):
        return _call(names.name(expr.operator), _conditional(expr.subjects, expr.given, typeset))
    head, subjects = row(names.word(expr.operator.removesuffix("_under"))), expr.subjects
    if isinstance(subjects[-1], Tuple):
        head = row(head, subscript(separated(map(typeset.script, subjects[-1]), _DRAWN_FROM)))
        subjects = subjects[:-1]
    return _call(head, _conditional(subjects, expr.given, typeset), SQUARE)


@notation(sympy.Piecewise)
def _cases(expr: Expr, typeset: Typesetter) -> Box:
    last, condition = wording("notation.otherwise"), wording("notation.if")
    otherwise = row(Mark(rf"\text{{{last}}}", last, names.word(last).width))
    when = Mark(rf"\text{{{condition} }} ", f"{condition} ", names.word(condition).width + 0.2)
    rows = [
        (typeset(value), otherwise if case == sympy.true else row(when, typeset(case))) for value, case in expr.args
    ]
    if len(rows) == 1:
        return row(rows[0][0], Mark(r" \quad ", "  ", 1), rows[0][1], rank=Rank.RELATION)
    latex = r" \\ ".join(f"{value.latex} & {case.latex}" for value, case in rows)
    text = "; ".join(f"{value.text} {case.text}" for value, case in rows)
    width = 2 + sum(max(box.width for box in column) for column in zip(*rows, strict=True))
    return row(Mark(rf"\begin{{cases}} {latex} \end{{cases}}", f"{{{text}}}", width, tall=True))


@notation(Tuple)
def _tuple(expr: Tuple, typeset: Typesetter) -> Box:
    return fenced(_listed(expr, typeset))


def relation_sign(operator: str) -> Mark:
    return replace(joint(*RELATIONS[operator], 0.78, THICK), depth=None)


@notation(Relational)
def _relation(expr: Relational, typeset: Typesetter) -> Box:
    return row(typeset(expr.lhs), relation_sign(expr.rel_op), typeset(expr.rhs), rank=Rank.RELATION)


@notation(And, Or)
def _connective(expr: And | Or, typeset: Typesetter) -> Box:
    if isinstance(expr, And) and len(expr.args) == 2 and all(map(_is_inequality, expr.args)):
        for low, high in permutations(expr.args):
            if low.gts == high.lts:
                signs = [relation_sign(part.rel_op.replace(">", "<")) for part in (low, high)]
                return row(
                    typeset(low.lts), signs[0], typeset(low.gts), signs[1], typeset(high.gts), rank=Rank.RELATION
                )
    word = wording("notation.and" if isinstance(expr, And) else "notation.or")
    parts = [fenced(typeset(part)) if isinstance(part, And | Or) else typeset(part) for part in expr.args]
    return separated(parts, Mark(rf" \text{{ {word} }} ", f" {word} ", names.word(word).width + 0.67))


def _is_inequality(condition: Basic) -> bool:
    return isinstance(condition, Relational) and condition.rel_op[0] in "<>"
