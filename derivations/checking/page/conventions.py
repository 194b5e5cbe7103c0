"""Which conventions a page has settled: a rate or a scale, a variance or a precision, and the base of log."""

from collections.abc import Iterator

from sympy import Basic

from derivations.checking.page.declarations import Declarations
from derivations.checking.page.domains import laws_in
from derivations.checking.page.heads import is_variable
from derivations.checking.page.outline import Outline, Section, Statement
from derivations.checking.page.register import Register
from derivations.checking.page.symbol_table import SymbolTable
from derivations.checking.prose.lexicon import ROLES, Kind, pattern
from derivations.checking.prose.sentences import Word
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution, Parameter, Rank
from derivations.phrases import Phrase, words
from derivations.reading.names.vocabulary import Ambiguity
from derivations.terms.written import Power

Readings = frozenset[Ambiguity]  # the second readings to take; none, for the customary one

PARAMETERS = (Ambiguity.OTHER_PARAMETER, Ambiguity.PRECISION)
BASES = (Ambiguity.BINARY_LOGARITHM, Ambiguity.DECIMAL_LOGARITHM)
# A writer keeps to one of these, but may leave out brackets on one side and not on the other.
CONVENTIONS = frozenset({*PARAMETERS, *BASES})

_CHOICES = (Readings(), *(Readings({reading}) for reading in PARAMETERS))  # in the order of the spellings
_UNSETTLED = frozenset({"Geometric", "NegativeBinomial", "Pareto", "Weibull", "Rayleigh", "Lomax", "InverseGaussian"})
_UNSETTLED |= {"InverseWishart", "MultivariateT"}
_LONGEST_SENTENCE = 400  # characters
_BASES = {Kind.BASE_E: Readings(), Kind.BASE_2: Readings(BASES[:1]), Kind.BASE_10: Readings(BASES[1:])}


class Conventions:
    """Each answer is the readings that the page shows it uses. There are none if it leaves the choice open."""

    def __init__(self, outline: Outline, table: SymbolTable, declarations: Declarations) -> None:
        self._declarations = declarations
        self._parameters: Register[str, tuple[Statement, Readings]] = Register()
        for statement in (statement for statement in outline.statements if not statement.is_denied):
            for law in laws_in(statement, table):
                for family, readings in _shown(law, statement, declarations):
                    self._parameters.add(family, statement, (statement, readings))
        self._bases: list[tuple[Section, Readings]] = [
            (section, _BASES[word.kind])
            for sentence, section in outline.sentences
            for i, word in enumerate(sentence.words)
            if word.kind in _BASES and not _is_set_aside(sentence.words[:i])
        ]
        self._obscure_bases = [
            section
            for sentence, section in outline.sentences
            if not sentence.kinds & _BASES.keys() and _may_set_the_base(sentence.span.of(outline.text))
        ]

    def of_family(self, family: str, at: Statement) -> set[Readings]:
        """Those of the statement's own section, if that shows any."""
        shown = self._parameters.seen_from(at, family)
        return {readings for by, readings in shown if by.section == at.section} or {readings for _, readings in shown}

    def doubt_about(self, law: Distribution, at: Statement) -> Phrase | None:
        """Books define some families in several ways, and a page may give the arguments in an order of its own."""
        if law.family is None:
            return None
        for parameter, argument in zip(law.family.parameters, law.arguments.values(), strict=True):
            roles = self._declarations.said_of(argument, at) & ROLES if is_variable(argument) else set()
            others = {role for p in law.family.parameters if p is not parameter for role in (p.name, *p.spellings)}
            if parameter.rank is Rank.MATRIX and roles == {Kind.PRECISION}:
                return words("matrix_step.precision")
            if roles & others and roles.isdisjoint((parameter.name, *parameter.spellings)):
                return words("step.other_order", family=law.family.name)
        return words("step.other_definition", family=law.family.name) if law.family.name in _UNSETTLED else None

    def of_logarithms(self, at: Statement) -> set[Readings]:
        """Raises ``OutOfReachError`` after words about the base that were not understood, as custom may be wrong."""
        if any(map(at.section.sees, self._obscure_bases)):
            raise OutOfReachError(words("step.unclear_base"))
        shown = [(section, readings) for section, readings in self._bases if at.section.sees(section)]
        return {readings for section, readings in shown if section == at.section} or {readings for _, readings in shown}


def is_ambiguous(law: Distribution) -> bool:
    """Whether an argument can be read in another way. A square is a variance in every convention."""
    pairs = zip(law.family.parameters, law.positional, strict=True) if law.family else ()
    written = (p for p, argument in pairs if p.spellings and p.name in law.arguments and not _is_variance(p, argument))
    return any(parameter.rank is Rank.NUMBER for parameter in written)


def spelling_of(parameter: Parameter, argument: Basic, readings: Readings) -> str:
    """Whether the argument is a rate or a scale, and so on, in these readings."""
    others = (other for other, reading in zip(parameter.spellings, PARAMETERS, strict=False) if reading in readings)
    return parameter.name if _is_variance(parameter, argument) else next(others, parameter.name)


def _is_variance(parameter: Parameter, argument: Basic) -> bool:
    return parameter.name == Kind.VAR and isinstance(argument, Power) and argument.args[1] == 2


def _shown(law: Distribution, at: Statement, declarations: Declarations) -> Iterator[tuple[str, Readings]]:
    """N(μ, σ²) shows a variance. So do "where v is the variance" and "the second argument is the variance"."""
    if law.family is None:
        return
    for parameter, argument in zip(law.family.parameters, law.positional, strict=True):
        if parameter.spellings:
            roles = {Kind.VAR} if _is_variance(parameter, argument) else declarations.roles_of(argument, at)
            choices = zip((parameter.name, *parameter.spellings), _CHOICES, strict=False)
            yield from ((law.family.name, readings) for spelling, readings in choices if spelling in roles)


def _is_set_aside(before: tuple[Word, ...]) -> bool:
    """As base 2 is in "base e, not base 2"."""
    return any(word.kind is Kind.DENIAL for word in before[-3:])


def _may_set_the_base(sentence: str) -> bool:
    return len(sentence) < _LONGEST_SENTENCE and bool(pattern("base_of_log").search(" ".join(sentence.split())))
