"""What the surroundings of a formula say about its names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from sympy import Expr

from derivations.reading.syntax.place import Span
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import Tree


class Ambiguity(StrEnum):
    """A point on which notation has a second reading. The value says what that reading does."""

    WIDE_SUM = "a sum takes in the following terms that mention its index"
    NARROW_OPERATOR = "a product or a derivative stops at the first factor that can end it"
    PRODUCT_TO_DOT = "a product stops at the multiplication sign after its last indexed factor"
    NARROW_FUNCTION = "a function without brackets takes only its first factor"
    FUNCTION_OF_QUOTIENT = "a function without brackets takes in a following division"
    POWER_OF_FUNCTION = "a power after a function's brackets applies on the other side of the function"
    OTHER_DENOMINATOR = "the factors after a slash are grouped the other way"
    OTHER_PARAMETER = "a named density takes a scale for a rate, or a deviation for a variance"
    PRECISION = "a normal density takes a precision for a variance"
    KRONECKER_DELTA = "δ with two indices is 1 where they are equal, and otherwise 0"
    BINARY_LOGARITHM = "log has base 2"
    DECIMAL_LOGARITHM = "log has base 10"


@dataclass(frozen=True)
class Vocabulary:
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
    rivals: frozenset[Ambiguity] = frozenset()


@dataclass(frozen=True)
class ParserState:
    """The state of one reading: its vocabulary, the indices bound here, and the doubts met so far."""

    meaning: Callable[[Tree, "ParserState"], Expr]
    dialect: Dialect
    vocabulary: Vocabulary
    bound: frozenset[str] = frozenset()
    doubts: dict[Ambiguity, Span] = field(default_factory=dict)
    guesses: list[Span] = field(default_factory=list)

    def read(self, tree: Tree) -> Expr:
        return self.meaning(tree, self)

    def binding(self, index: str) -> "ParserState":
        return replace(self, bound=self.bound | {index})

    def is_index(self, name: str) -> bool:
        return name in self.bound or name in self.vocabulary.indices

    def prefers(self, ambiguity: Ambiguity, span: Span) -> bool:
        """Whether to take the second reading of a doubtful place, which is noted either way."""
        self.doubts.setdefault(ambiguity, span)
        return ambiguity in self.vocabulary.rivals
