"""What can stand on the left of a definition, and how names are related."""

from collections.abc import Callable
from functools import lru_cache

from msgspec import Struct
from sympy import Basic, E, Expr, Indexed, IndexedBase, Rational, Symbol, log
from sympy.core.function import AppliedUndef

from derivations.reading.syntax.lexicon import MARGINS
from derivations.terms.binding import free_variables, substitute
from derivations.terms.matrices import Identity, Inverse, Matrix, Ones, Transpose, Unit, shape_of
from derivations.terms.nodes import Partial, Term
from derivations.terms.parts import atoms, by_spelling
from derivations.terms.symbols import Name, name_of, vector
from derivations.terms.written import Bracket, Power

INVERSE = "^-1"  # ends the name of an inverse function
CONSTANT_WORDS = frozenset({"const", "constant", "constants", "Const", "cst"})
CONSTANT_LETTERS = frozenset("CcZ")

_ESTIMATE_LABELS = frozenset({"ML", "MLE", "mle", "MAP", "map", "MM", "MoM", "MOM", "mom", "LS", "OLS", "new"})


class Head(Struct, frozen=True):
    """A name on a left side. ``undo`` turns the right side into the name's value: a root for σ², an inverse for Σ⁻¹."""

    name: Expr
    undo: Callable[[Expr], Expr] = lambda body: body


def head_of(left: Expr | None) -> Head | None:
    if isinstance(left, Symbol | Term) or (isinstance(left, Indexed | Matrix) and all(i.is_Atom for i in left.indices)):
        return Head(left)
    if isinstance(left, Inverse | Transpose) and isinstance(left.args[0], Matrix):
        return Head(left.args[0], lambda body: left.func(Bracket(body)))
    if isinstance(left, AppliedUndef) and len({*left.args}) == len(left.args) and all(map(is_formal, left.args)):
        return Head(left)
    if isinstance(left, Bracket):
        return head_of(left.args[0])
    if isinstance(left, Power) and left.args[1] == 2 and isinstance(left.args[0], Symbol):
        return Head(left.args[0], lambda body: Power(body, Rational(1, 2)))
    if isinstance(left, log) and isinstance(left.args[0], Term | AppliedUndef) and head_of(left.args[0]):
        return Head(left.args[0], lambda body: Power(E, body))
    return None


def unknown_in(left: Expr | None) -> Head | None:
    """What a row is solved for. σ_k² = … defines nothing, but it does give σ_k."""
    if isinstance(left, Power) and left.args[1] == 2 and isinstance(left.args[0], Indexed):
        return Head(left.args[0], lambda body: Power(body, Rational(1, 2)))
    return head_of(left)


def key_of(name: Expr) -> object:
    """What all uses of one definition have in common."""
    if isinstance(name, Matrix):
        return key_of(name.label)
    if isinstance(name, AppliedUndef):
        return name.func, len(name.args)
    if isinstance(name, Indexed) and not any(index.is_Integer for index in name.indices):
        return name.base, len(name.indices)
    return name


def is_variable(expr: Basic) -> bool:
    return isinstance(expr, Symbol | IndexedBase | Indexed | Matrix)


def is_formal(expr: Basic) -> bool:
    """Whether a function can be one of this: a variable, or a variance written as σ²."""
    return is_variable(expr) or (isinstance(expr, Power) and expr.args[1] == 2 and isinstance(expr.args[0], Symbol))


def is_particular(formal: Expr) -> bool:
    """Whether a name such as θ̂, x_0 or m_1 stands for one value, rather than for any."""
    variable = formal if is_variable(formal) else formal.args[0]
    if indices_of(variable):
        return any(index.is_Integer for index in variable.indices)
    return bool(estimated(name_of(variable))) or Name.of(name_of(variable)).subscript.isdigit()


def is_constant(expr: Basic) -> bool:
    return not variables_in(expr) and not expr.has(Term, AppliedUndef)


def indices_of(use: Basic) -> tuple[Expr, ...]:
    """Those of an entry such as x_n, whether that is a number or a vector."""
    return tuple(getattr(use, "indices", ()))


def variables_in(expr: Basic) -> frozenset[Expr]:
    """The free variables that are written. The size of a matrix is not, unless it also stands on its own."""
    return free_variables(expr) - (sizes_in(expr) - _symbols_written(expr)) if sizes_in(expr) else free_variables(expr)


@lru_cache(maxsize=1 << 12)
def uses_in(expr: Basic) -> tuple[Expr, ...]:
    """The free symbols, the matrices, and the entries of the free lists of numbers."""
    free, matrices = variables_in(expr), atoms(expr, Matrix)
    entries = atoms(expr, Indexed) - {matrix.label for matrix in matrices}
    symbols = (variable for variable in free if isinstance(variable, Symbol))
    return tuple(sorted([*symbols, *(use for use in entries | matrices if use.base in free)], key=by_spelling))


@lru_cache(maxsize=1 << 12)
def sizes_in(expr: Basic) -> frozenset[Symbol]:
    shapes = map(shape_of, atoms(expr, Matrix, Identity, Ones, Unit))
    return frozenset(symbol for shape in shapes for size in shape for symbol in free_variables(size))


def are_alike(left: Expr, right: Expr) -> bool:
    """Whether they have one shape. 0 has any."""
    return 0 in (left, right) or shape_of(left) == shape_of(right)


def sizes_fixed_by(left: Expr, right: Expr) -> dict[Expr, Expr] | None:
    """The sizes at which both have one shape: D is 2 if a D × 1 vector is written out. Nothing, if there are none."""
    fixed: dict[Expr, Expr] = {}
    for pair in () if 0 in (left, right) else zip(shape_of(left), shape_of(right), strict=True):
        number, size = sorted(pair, key=lambda size: not size.is_Integer)
        if number != size and not (
            number.is_Integer and number > 1 and size.is_Symbol and fixed.setdefault(size, number) == number
        ):
            return None
    return fixed


def is_declared(size: Expr) -> bool:
    """Whether the page has named a size. Any other was made up, to stand for what a product needs."""
    return not any("#" in symbol.name for symbol in free_variables(size))


@lru_cache(maxsize=1 << 14)
def _symbols_written(expr: Basic) -> frozenset[Symbol]:
    if isinstance(expr, Symbol | Identity | Ones):
        return frozenset([expr] if isinstance(expr, Symbol) else [])
    return frozenset().union(*map(_symbols_written, expr.args[:1] if isinstance(expr, Matrix | Unit) else expr.args))


@lru_cache(maxsize=1 << 14)
def names_in(expr: Basic) -> frozenset[str]:
    return frozenset(map(name_of, variables_in(expr)))


def stem_of(variable: Basic) -> str:
    return Name.of(name_of(variable)).stem


def estimated(name: str) -> str | None:
    """theta, for the name of an estimate of it such as θ̂, θ* or θ_ML."""
    parts = Name.of(name)
    labels = [label for label in parts.subscript.split(",") if label]
    accents = tuple(accent for accent in parts.accents if accent not in ("hat", "star"))
    superscript = "" if parts.superscript in _ESTIMATE_LABELS else parts.superscript
    plain = str(Name(parts.stem, accents, ",".join(x for x in labels if x not in _ESTIMATE_LABELS), superscript))
    return plain if plain != name else None


def is_sample_mean(name: Expr) -> bool:
    """Whether a name is spelt as the mean of a whole sample, x̄ or x̄_n."""
    parts = Name.of(name_of(name))
    return not indices_of(name) and parts.accents == ("bar",) and parts.subscript in ("", "n", "N")


def is_statistic(name: str) -> bool:
    """Whether the spelling shows that a name is worked out from data: a mean, an estimate or a margin's total."""
    parts = Name.of(name)
    return "bar" in parts.accents or estimated(name) is not None or any(mark in parts.subscript for mark in MARGINS)


def renamed(expr: Expr, names: dict[str, str]) -> Expr:
    """Renames symbols and vectors alike."""
    kinds = (Symbol, vector)
    return substitute(expr, {kind(old): kind(new) for old, new in names.items() for kind in kinds})


def variable_of_slope(call: Basic) -> Symbol | None:
    """The r of g′(r), where the page has no formula for g."""
    is_primed = isinstance(call, AppliedUndef) and Name.of(call.name).accents == ("prime",) and len(call.args) == 1
    return call.args[0] if is_primed and isinstance(call.args[0], Symbol) and not is_particular(call.args[0]) else None


@lru_cache(maxsize=1 << 12)
def differentiated_by(expr: Basic) -> tuple[Expr, ...]:
    """The variable of each derivative in the expression: σ for a derivative by σ², and w for one by wᵀ."""
    variables = (variable for partial in atoms(expr, Partial) for variable in partial.args[1:])
    return tuple(variable if is_variable(variable) else variable.args[0] for variable in variables)
