"""Whether a label that a student types names what was asked, and which entry of it."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from msgspec import Struct

from derivations.exams.marking.words import FILLERS, NEUTRAL, word_lists, words_of
from derivations.families.family import Rank

_WORDS_FOR, _SYNONYMS, _OUTCOMES, _CUSTOMARY_ROLES = map(word_lists, ("results", "synonyms", "outcomes", "roles"))
_MATRIX_LETTERS = word_lists("matrix_letters")
_INDICES = frozenset("jk")
_ESTIMATES = ("mle", "map", "posterior_mean")
_ABOUT_AN_UNKNOWN = ("posterior", "fisher_information", "jeffreys_prior")
# Spellings of one parameter, each a power of the first. A maximum likelihood estimate in one gives that in any other.
SPELLINGS: Sequence[Mapping[str, int]] = ({"sd": 1, "var": 2, "precision": -2}, {"rate": 1, "scale": -1})


class Asked(Struct, frozen=True):
    """What a part asks for. ``roles`` pairs an unknown with words for it, as in ``("sigma", "sd")``.

    ``family`` is that of a posterior, and ``outcome`` that whose probability is wanted. A full conditional is
    marked as a posterior, and an update as an estimate; their ``method`` has more words for them.
    """

    result: str = "mle"
    family: str | None = None
    roles: tuple[tuple[str, str], ...] = ()
    outcome: str = ""
    method: str = ""

    @property
    def is_estimate(self) -> bool:
        return self.result in _ESTIMATES


class Fit(Struct, frozen=True):
    """The label names this power of the entry at this place. The closer, the more of the entry's own words it has."""

    place: int
    power: Fraction
    closeness: tuple[int, int]


class Labels:
    """The labels of a key's entries. A typed label fits one if none of its words says anything else."""

    def __init__(self, labels: Sequence[str], asked: Asked, ranks: Sequence[Rank] = ()) -> None:
        self.printed, self.asked = list(labels), asked
        self._ranks = ranks or [Rank.NUMBER] * len(labels)
        self.has_matrices = any(rank is not Rank.NUMBER for rank in self._ranks)
        self._stated = [set(words_of(label)) for label in labels]
        roles = [(set(words_of(name)), "var" if role == "cov" else role) for name, role in asked.roles]
        known = {word for name, role in roles if role != "xbar" for word in name}
        roles += [({name}, role) for name, custom in _CUSTOMARY_ROLES.items() if name not in known for role in custom]
        self._own = [self._own_words(stated, roles) for stated in self._stated]
        self._general = FILLERS | _INDICES | _WORDS_FOR.get(asked.result, frozenset())
        self._general |= _WORDS_FOR.get(asked.method, frozenset())
        self._general |= {*words_of(asked.outcome), *_OUTCOMES.get(asked.outcome, ())}
        if self.has_matrices:
            self._general |= NEUTRAL["around_a_matrix"]
        if asked.result in _ABOUT_AN_UNKNOWN:
            self._general |= known or {"theta", "lambda", "mu"}
        if asked.result == "posterior" and not any(word.isdigit() for stated in self._stated for word in stated):
            self._general |= {"1"}  # a_1 after a_0

    def fits(self, label: str) -> list[Fit]:
        """The entries that the label may name: none if it names something else, and several if it does not tell."""
        words = set(words_of(label))
        fits = [fit for place in range(len(self._own)) if (fit := self._fit(words, place))]
        return [fit for fit in fits if fit.closeness == max(other.closeness for other in fits)]

    def is_function_of_the_answer(self, text: str) -> bool:
        """``1 - theta`` is. A posterior's ``a + N_1`` is not, since its a is the prior's."""
        words = {word for word in words_of(text) if word.isalpha()}
        own = set().union(*self._own)
        if self.asked.result == "posterior":
            return bool(words & own) and words <= own | self._general
        return bool(words & (own | self._general - FILLERS - _INDICES) - NEUTRAL["of_the_data"])

    def is_definite(self, label: str) -> bool:
        """Whether the label says which quantity follows. "The MLE" does not say of what."""
        vague = self._general if self.asked.is_estimate else FILLERS
        words = set(words_of(label))
        return any(words & own for own in self._own) or not words <= vague

    def _own_words(self, stated: set[str], roles: Sequence[tuple[set[str], str]]) -> set[str]:
        if self.asked.result == "posterior":
            terms = stated
        else:
            is_named_by_role = self.asked.is_estimate or self.asked.result == "credible_interval"
            terms = {role for name, role in roles if name <= stated and is_named_by_role} | stated & {"lower", "upper"}
        # A synonym that is another entry's or another unknown's own name means that one.
        taken = set().union(*self._stated) - stated
        synonyms = {synonym for term in terms for synonym in _SYNONYMS.get(term, ())} - taken
        if any(word.isdigit() for word in stated):
            synonyms -= {"1"}
        return stated | terms | synonyms

    def _fit(self, words: set[str], place: int) -> Fit | None:
        own, stated = self._own[place], self._stated[place]
        rank = self._ranks[place]
        words = self._with_roles(words, own) if rank is Rank.MATRIX else words
        words, power = self._respelt(words, own, stated) if rank is not Rank.VECTOR else (words, Fraction(1))
        if not words <= own | self._general or (rank is Rank.MATRIX and abs(power) != 1):
            return None
        shared = words & own
        return Fit(place, power, (len(shared), -len(stated - words) if shared else 0))

    def _with_roles(self, words: set[str], own: set[str]) -> set[str]:
        """Of a matrix that spreads a vector, Σ and S are the covariance, and Λ is the precision."""
        if own.isdisjoint(_MATRIX_LETTERS):
            return words
        roles = {letter: role for role, letters in _MATRIX_LETTERS.items() for letter in letters - own}
        return {roles.get(word, word) for word in words}

    def _respelt(self, words: set[str], own: Collection[str], stated: set[str]) -> tuple[set[str], Fraction]:
        """With the entry's own spelling for another, such as sd for σ², and the power that the other is of it."""
        deviations = words & ({"sd", *_SYNONYMS["sd"]} | (stated if "sd" in own else set())) - {"lower", "upper"}
        if deviations and ("squared" in words or "2" in words - stated):
            words = words - deviations - {"squared", "2"} | {"var"}
        elif "sigma" in words and "sigma" not in own and not (self.has_matrices and "sigma" in self._general):
            words = words - {"sigma"} | {"sd"}
        for powers in SPELLINGS if self.asked.result in ("mle", "posterior") else ():
            mine, typed = ([name for name in powers if name in side] for side in (own, words))
            if len(mine) == len(typed) == 1 and (mine != ["scale"] or self.asked.family in (None, "Gamma")):
                return words - {*typed} | {*mine}, Fraction(powers[typed[0]], powers[mine[0]])
        return words, Fraction(1)
