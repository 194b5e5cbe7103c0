"""Equations such as QᵀQ = I or Av = λv, which define no name but on which later steps may rest."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct
from sympy import Add, Basic, Expr, S

from derivations.checking.interpret.matrices.monomials import Monomial, backwards, monomials
from derivations.checking.page.heads import are_alike, names_in, stem_of
from derivations.checking.page.outline import Statement
from derivations.checking.page.symbol_table import SymbolTable
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.terms.matrices import Dot, Inverse, Matrix, Norm, Trace, Transpose, is_number
from derivations.terms.nodes import Partial, Term
from derivations.terms.parts import atoms
from derivations.terms.products import dot, factors_of, trace, transposed
from derivations.terms.symbols import name_of
from derivations.terms.written import plain, rebuilt

_NEARBY = 60  # statements
_MOST_PREMISES = 6
_ROUNDS = 4
_FIRST_FACTORS = frozenset({*"ELOPQUV", "Gamma"})


class Premise(Struct, frozen=True):
    left: Expr
    right: Expr
    statement: Statement

    @property
    def names(self) -> frozenset[str]:
        return names_in(self.left) | names_in(self.right)

    @property
    def may_be_a_claim(self) -> bool:
        """A display may have a slip of its own, and so may a quoted rule such as (AB)ᵀ = BᵀAᵀ."""
        is_rule = not isinstance(self.left, Dot) and names_in(self.left) == names_in(self.right) and len(self.names) > 1
        return is_rule or (self.statement.formula.is_display and self.statement.host is None)

    @property
    def phrase(self) -> Phrase:
        return words("how.equation", left=spelt(self.left), right=spelt(self.right))

    @property
    def rules(self) -> list[tuple[Expr, Expr]]:
        """The longer side is replaced by the shorter, and so is its transpose."""
        old, new = sorted(map(plain, (self.left, self.right)), key=lambda side: -_length(side))
        if isinstance(old, Norm):
            return [(old, new), (dot(transposed(old.args[0]), old.args[0]), new**2)]
        return [(old, new)] if is_number(old) or _length(old) < 2 else [(old, new), (transposed(old), transposed(new))]

    def may_rewrite(self, expr: Basic) -> bool:
        return atoms(self.rules[0][0], Matrix) <= atoms(expr, Matrix)


def premises_at(at: Statement, table: SymbolTable) -> list[Premise]:
    """The latest first."""
    near = [*table.asides[at.position], *reversed(table.statements[max(at.position - _NEARBY, 0) : at.position])]
    in_force = (s for s in near if not s.is_denied and table.is_in_force(s, at))
    return list(islice((premise for stated in in_force for premise in _stated_by(stated)), _MOST_PREMISES))


def factors_at(at: Statement, table: SymbolTable) -> set[str]:
    """The names in a decomposition, such as A = QΛQᵀ or X = USVᵀ. Few say that they are orthogonal or diagonal."""
    near = [*table.asides[at.position], *table.statements[max(at.position - _NEARBY, 0) : at.position + 1]]
    products = (s.exprs[1] for s in near if s.equals and s.exprs[1:] and isinstance(s.exprs[0], Matrix))
    factors = (
        [f.args[0] if isinstance(f, Transpose | Inverse) else f for f in p.args] for p in products if isinstance(p, Dot)
    )
    named = (some for some in factors if all(isinstance(f, Matrix) and 1 not in f.shape for f in some))
    return {name_of(factor) for some in named if stem_of(some[0]) in _FIRST_FACTORS for factor in some}


def _stated_by(statement: Statement) -> Iterator[Premise]:
    """QᵀQ = QQᵀ = I says that each is I. A long chain is a calculation."""
    operands = (statement.operands[0], *statement.equals)
    sides = [operand.expr for operand in operands if operand.expr is not None]
    if len(sides) != len(operands) or len(sides) > 3 or any(atoms(side, Term, Partial) for side in sides):
        return
    for left in sides[:-1]:
        is_definition = isinstance(left, Matrix) and not sides[-1].has(left)
        if atoms(left, Matrix) and not is_definition and are_alike(left, sides[-1]):
            yield Premise(left, sides[-1], statement)


def _length(side: Expr) -> float:
    """How many matrices a product has. A transpose or an inverse counts for a little more than a name."""
    factors = side.args if isinstance(side, Dot) else factors_of(side)[1] or [side] * side.has(Matrix)
    return 0 if isinstance(side, Add) else sum(1 if isinstance(f, Matrix) else 1.1 for f in factors if f.has(Matrix))


def rewritten(expr: Expr, premises: Sequence[Premise]) -> Expr:
    """A plain expression, multiplied out, with each product that a premise speaks of replaced."""
    rules = [rule for premise in premises for rule in premise.rules]
    for _ in range(_ROUNDS):
        expr, before = _once(expr, rules), expr
        if expr == before:
            break
    return expr


def _once(expr: Expr, rules: list[tuple[Expr, Expr]]) -> Expr:
    if (new := dict(rules).get(expr)) is not None:
        return new
    if isinstance(expr, Matrix) or not atoms(expr, Matrix):
        return expr
    is_product = isinstance(expr, Dot | Trace | Transpose) or (expr.is_Pow and isinstance(expr.base, Norm))
    terms = monomials(expr, lambda part: part.has(Matrix)) if is_product else []
    if not terms or terms[0].scale == expr or terms[0].factors == (expr,):
        return rebuilt(expr, tuple(_once(arg, rules) for arg in expr.args))
    return Add(*(_in_a_term(term, rules) for term in terms))


def _in_a_term(term: Monomial, rules: list[tuple[Expr, Expr]]) -> Expr:
    loops = []
    for loop in term.loops:
        turns = (word[i:] + word[:i] for word in (loop, backwards(loop)) for i in range(len(loop)))
        shorter = (product for word in turns if (product := _in_a_product(word, rules)) is not None)
        loops.append(trace(next(shorter, dot(*(_once(letter, rules) for letter in loop)))))
    product = _in_a_product(term.factors, rules)
    factors = [_once(letter, rules) for letter in term.factors] if product is None else [product]
    return term.summed(dot(_once(term.scale, rules), *loops, *factors))


def _in_a_product(word: tuple[Expr, ...], rules: list[tuple[Expr, Expr]]) -> Expr | None:
    for old, new in rules:
        scale, letters = (S.One, old.args) if isinstance(old, Dot) else factors_of(old)
        for start in range(len(word) - len(letters) + 1) if len(letters) > 1 else ():
            if word[start : start + len(letters)] == tuple(letters):
                return dot(*word[:start], new / scale, *word[start + len(letters) :])
    return None
