"""What the surroundings of a formula say about its names."""

from collections.abc import Callable, Mapping
from enum import StrEnum

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Expr

from derivations.phrases import wording
from derivations.reading.syntax.place import Span
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import Tree
from derivations.terms.written import interned


class Ambiguity(StrEnum):
    """A point on which notation has a second reading. The value says what that reading does."""

    WIDE_SUM = wording("ambiguity.wide_sum")
    NARROW_OPERATOR = wording("ambiguity.narrow_operator")
    PRODUCT_TO_DOT = wording("ambiguity.product_to_dot")
    NARROW_FUNCTION = wording("ambiguity.narrow_function")
    FUNCTION_OF_QUOTIENT = wording("ambiguity.function_of_quotient")
    POWER_OF_FUNCTION = wording("ambiguity.power_of_function")
    OTHER_DENOMINATOR = wording("ambiguity.other_denominator")
    OTHER_PARAMETER = wording("ambiguity.other_parameter")
    PRECISION = wording("ambiguity.precision")
    KRONECKER_DELTA = wording("ambiguity.kronecker_delta")
    BINARY_LOGARITHM = wording("ambiguity.binary_logarithm")
    DECIMAL_LOGARITHM = wording("ambiguity.decimal_logarithm")


class Vocabulary(Struct, frozen=True):
    """Names are spelt as in ``terms.symbols``.

    ``symbols``: plain variables. Listing one settles that ``e`` or ``pi`` is no constant, that ``mu_n`` is no entry,
    that ``sigma^2`` is no power, and that ``a(b)`` is no call.
    ``indices``: letters that make an entry of whatever they are the subscript of. So does any bound index.
    ``vectors``: names whose subscripts are indices, even 1 or K.
    ``ranks``: vectors with how many indices they take. Beside x_{ij}, x_{12} is not the twelfth entry.
    ``functions``: names that are called when a bracket follows.
    ``called``: names that occur only before brackets, and so are functions, though nothing defines them.
    ``iterates``: names with an index above, as in θ^(t).
    ``matrices``: capitals that are used as matrices.
    ``ranges``: for an index or a variable of integration, the limits to use where none are written.
    ``categories``: the index and size of a vector that is written whole, as in Dir(θ | α).
    ``integrated``: the variables of integration, one of which an evaluation bar refers to if it names none.
    ``is_closed``: there are no calls but those of standard functions, as in a model.
    ``has_matrices``: a formula is read as a draft, in which names may turn out to be vectors and matrices.
    ``primes_transpose``: X′ is then the transpose of X.
    ``products``: runs of capitals, such as KHP, that are then products and no acronyms.
    ``shaped``: what then gives a draft, written at some place, its shapes.
    ``overloaded``: constants that are used as variables too, and so cannot be read.
    ``rivals``: where to take the second reading.
    """

    symbols: frozenset[str] = frozenset()
    indices: frozenset[str] = frozenset("ijkl")
    vectors: frozenset[str] = frozenset()
    ranks: frozenset[tuple[str, int]] = frozenset()
    functions: frozenset[str] = frozenset()
    called: frozenset[str] = frozenset()
    iterates: frozenset[str] = frozenset()
    matrices: frozenset[str] = frozenset()
    ranges: Mapping[str, tuple[Expr, Expr]] = field(default_factory=dict)
    categories: tuple[str, str] = ("k", "K")
    integrated: frozenset[str] = frozenset()
    is_closed: bool = False
    has_matrices: bool = False
    primes_transpose: bool = False
    products: frozenset[str] = frozenset()
    shaped: Callable[[Expr, Span], Expr] | None = None
    overloaded: frozenset[str] = frozenset()
    rivals: frozenset[Ambiguity] = frozenset()


class ParserState(Struct, frozen=True):
    """The state of one reading: its vocabulary, the indices bound here, and the doubts met so far."""

    meaning: Callable[[Tree, "ParserState"], Expr]
    dialect: Dialect
    vocabulary: Vocabulary
    bound: frozenset[str] = frozenset()
    doubts: dict[Ambiguity, Span] = field(default_factory=dict)
    guesses: list[Span] = field(default_factory=list)

    def read(self, tree: Tree) -> Expr:
        return interned(self.meaning(tree, self))

    def binding(self, index: str) -> "ParserState":
        return replace(self, bound=self.bound | {index})

    def is_index(self, name: str) -> bool:
        return name in self.bound or name in self.vocabulary.indices

    def prefers(self, ambiguity: Ambiguity, span: Span) -> bool:
        """Whether to take the second reading of a doubtful place, which is noted either way."""
        self.doubts.setdefault(ambiguity, span)
        return ambiguity in self.vocabulary.rivals
