"""Standard facts that a page's rows rely on, each stated and judged once, before the first row that needs it."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace
from sympy import Eq, Expr, Integral, Mul, S, Symbol, beta, binomial, exp, factorial, gamma

from derivations.algebra.powers import as_gammas
from derivations.families.catalogue import FAMILIES
from derivations.families.continuous import NORMAL
from derivations.families.family import Distribution, Family, Rank
from derivations.families.integrals import by_integrals
from derivations.families.supports import Categories
from derivations.inference.core.board import Board
from derivations.inference.core.statement import within
from derivations.notation import arrange
from derivations.phrases import Filling, Phrase, phrase_book, words
from derivations.proof.derivation import Derivation, Display, Part, Step
from derivations.terms.binding import depends
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, REAL, SIZE, Domain
from derivations.terms.nodes import Density
from derivations.terms.symbols import owner, vector
from derivations.terms.written import plain

# A function that writes on a board, and its other arguments.
_Fact = tuple[Callable[..., None], *tuple[Family, ...]]

_WITH_GAMMAS = {"algebra.gamma_ratio", "algebra.as_gammas", "algebra.as_factorials"}
_SUFFICIENT = {"likelihood.sufficient", "likelihood.one_sufficient"}


class Background:
    """Adds the facts to the derivations of one chapter or solution in turn."""

    def __init__(self) -> None:
        self._stated: set[_Fact] = set()

    def added_to(self, derivation: Derivation) -> Derivation:
        parts: list[Part] = []
        for part in derivation.parts:
            if isinstance(part, Display):
                place = len(parts) - bool(parts and leads_into_rows(parts[-1]))
                parts[place:place] = [new for step in part.steps for new in self._before(step)]
            parts.append(part)
            if isinstance(part, Phrase) and part.key in _SUFFICIENT:
                parts += self._once((_sufficiency,))
        return replace(derivation, parts=tuple(parts))

    def _before(self, step: Step) -> Iterator[Part]:
        if isinstance(left := step.claim.left, Density) and step.reason.key == "model.spelt_out":
            self._stated |= {(_density, family) for family in FAMILIES.values() if family.name == left.family}
        for fact in _needed(step, step.reason):
            yield from self._once(fact)

    def _once(self, fact: _Fact) -> list[Part]:
        board = Board(Context(), ())
        if fact not in self._stated:
            self._stated.add(fact)
            fact[0](board, *fact[1:])
        return board.parts


def leads_into_rows(part: Part) -> bool:
    return isinstance(part, Phrase) and not phrase_book()[part.key].endswith((".", "?"))


def _needed(step: Step, reason: Phrase) -> Iterator[_Fact]:
    if reason.key == "page.in_turn":
        yield from (fact for each in reason.gaps.values() if isinstance(each, Phrase) for fact in _needed(step, each))
    elif reason.key in _WITH_GAMMAS:
        yield (_gamma_rules,)
        if step.claim.left.has(beta):
            yield (_beta_function,)
    elif reason.key in ("average.kernel_of", "posterior.normaliser"):
        for family in (f for f in FAMILIES.values() if f.title == reason.gaps["family"] and _has_a_formula(f)):
            yield _integral, family
            if family is NORMAL and reason.key == "average.kernel_of":
                yield (_exponential_of_quadratic,)
    elif reason.key == "predictive.recognise" and isinstance(named := step.claim.right, Density):
        yield from ((_density, f) for f in FAMILIES.values() if f.name == named.family and _has_a_formula(f))


def _has_a_formula(family: Family) -> bool:
    """No integral over a vector, a matrix or all vectors of counts is written out."""
    return family.rank is Rank.NUMBER and not any(parameter.sums_to_one for parameter in family.parameters)


def _sufficiency(board: Board) -> None:
    board.say("background.sufficient")


def _gamma_rules(board: Board) -> None:
    z, n, u = Symbol("z"), Symbol("j"), Symbol("u")
    board.context = board.context.within({z: POSITIVE, n: SIZE})
    definition = Eq(gamma(z), arrange(Integral(u ** (z - 1) * exp(-u), (u, 0, S.Infinity))), evaluate=False)
    board.say("background.gamma", definition=definition, z=z > 0, n=n >= 1)
    board.claim(gamma(z + 1), Sign.EQUAL, z * gamma(z), "background.known")
    board.claim(gamma(n), Sign.EQUAL, factorial(n - 1), "background.known")


def _beta_function(board: Board) -> None:
    a, b = Symbol("a"), Symbol("b")
    board.context = board.context.within({a: POSITIVE, b: POSITIVE})
    board.say("background.beta", conditions=(a > 0, b > 0))
    board.claim(beta(a, b), Sign.EQUAL, as_gammas(beta(a, b)), "background.known")


def _range(letter: Expr, domain: Domain) -> Filling:
    if domain == REAL:
        return words("background.real", letter=letter)
    return words("background.whole", range=within(letter, domain)) if domain.integer else within(letter, domain)


def _any_member(board: Board, family: Family, sentence: str) -> Distribution:
    """With the family's customary letters, of which the sentence gives the ranges."""
    categories = Categories(Symbol("k"), Symbol("K")) if family.has_categories else None

    def named(letter: str) -> Expr:
        return vector(letter)[categories.index] if categories else Symbol(letter)

    # p is the name of every density.
    letters = {each.name: named("q" if each.letter == "p" else each.letter) for each in family.parameters}
    member = family(named("u"), letters, categories)
    domains = {letters[each.name]: each.domain for each in family.parameters}
    required = [c for c in (family.requires(*letters.values()), family.is_proper(*letters.values())) if c.is_Relational]
    for letter in (letter for letter, domain in domains.items() if (letter > domain.lower) in required):
        required.remove(letter > domains[letter].lower)
        domains[letter] = replace(domains[letter], includes_lower=False)
    ranges = (_range(letter, domain) for letter, domain in domains.items())
    board.say(sentence, family=family.title, conditions=(*ranges, *required))
    if categories:
        domains |= {categories.size: Domain(S(2), integer=True)}
    board.context = board.context.within({**domains, member.variate: member.support}).assuming(*required)
    board.focus = (owner(member.variate),)
    return member


def _integral(board: Board, family: Family) -> None:
    if family.has_categories:
        board.say("background.simplex")
    member = _any_member(board, family, "background.integral")
    factors = Mul.make_args(plain(member.formula))
    kernel = Mul(*(factor for factor in factors if depends(factor, owner(member.variate))))
    mass = 1 / Mul(*(factor for factor in factors if not depends(factor, owner(member.variate))))
    reason = words("background.known") if member.support.integer else words("posterior.normaliser", family=family.title)
    board.claim(member.over(kernel), Sign.EQUAL, mass, reason, by_integrals([member], board.context))


def _exponential_of_quadratic(board: Board) -> None:
    from derivations.inference.bayes.square import Quadratic

    u, quadratic = Symbol("u"), Quadratic(Symbol("A"), Symbol("C"))
    board.context, board.focus = board.context.within({quadratic.precision: POSITIVE}), (u,)
    member = NORMAL(u, {"mean": quadratic.centre, "var": 1 / quadratic.precision})
    board.say("background.square", precision=quadratic.precision > 0, slope=quadratic.slope)
    integral = member.over(exp(quadratic.written(u), evaluate=False))
    board.claim(integral, Sign.EQUAL, quadratic.area, "background.known", by_integrals([member], board.context))


def _density(board: Board, family: Family) -> None:
    member = _any_member(board, family, "background.density")
    board.claim(member.named, Sign.EQUAL, member.formula, "model.spelt_out")
    if member.formula.has(binomial) and not any(parameter.domain.integer for parameter in family.parameters):
        board.say("background.coefficient")
        in_gammas = member.formula.replace(binomial, lambda n, k: gamma(n + 1) / (gamma(n - k + 1) * factorial(k)))
        board.equals(in_gammas, "algebra.as_gammas")
