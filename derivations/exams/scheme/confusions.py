"""The formulas that a student reaches by one confusion or slip, carried through the names that follow from it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from sympy import Add, Basic, Expr, Indexed, Mul, Pow, S, Symbol, Tuple, sqrt

from derivations.algebra.conditions import usual_case
from derivations.errors import OutOfReachError
from derivations.exams.questions.results import roles_of
from derivations.exams.slips.chains import labels
from derivations.exams.slips.edits import Editor, visible_names
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.models.model import components_of
from derivations.notation import arrange
from derivations.phrases import Phrase, words
from derivations.terms.binding import RANGED, depends, free_variables, substitute
from derivations.terms.context import Context
from derivations.terms.matrices import Dot, Inverse, Matrix, MatrixNode, ShapeError, is_number
from derivations.terms.symbols import Name, key_of, name_of, owner
from derivations.terms.unfolding import unfold
from derivations.terms.written import plain

Formulas = tuple[Expr, ...]
Confusion = tuple[Phrase, Formulas]

# The kinds of slip that lead to a plausible answer, the likeliest first.
_SLIPS = ("inverse", "swapped", "mistaken", "divisor", "lost_one", "factor", "term", "inverted", "power")
# What is given in place of a result, by the end of the result's name.
_CONVERSIONS: Mapping[str, tuple[str, Callable[[Expr], Expr]]] = {
    "variance": ("sd_for_variance", sqrt),
    "standard_error": ("variance_for_sd", lambda value: value**2),
    "p_value": ("one_tail", lambda value: value / 2),
    "statistic": ("not_squared", sqrt),
    "information": ("inverse_information", lambda value: 1 / value),
}
# The same for one entry, by what it is to its family.
_RESPELLINGS: Mapping[str, tuple[str, Callable[[Expr], Expr]]] = {
    "rate": ("scale_for_rate", lambda value: 1 / value),
    "scale": ("rate_for_scale", lambda value: 1 / value),
    "var": ("sd_for_variance", sqrt),
    "sd": ("variance_for_sd", lambda value: value**2),
    "precision": ("variance_for_precision", lambda value: 1 / value),
}
_MOST_ALIKE = 3
_ESTIMATES = ("mle", "method_of_moments")


class Confusions:
    """``formulas`` are the entries of a result as its derivation has them. Each wrong one is in the ``kept`` names.

    ``spellings`` says what each entry is to its family, such as a rate, if the result is a distribution.
    """

    def __init__(
        self,
        result: str,
        topic: str,
        general: SymbolicSolution,
        formulas: Sequence[Expr],
        context: Context,
        kept: Collection[Basic],
        spellings: Sequence[str],
    ) -> None:
        self._result, self._general, self._model, self._topic = result, general, general.model, topic
        self._spellings = spellings
        self._formulas = tuple(usual_case(plain(formula))[0] for formula in formulas)
        self._definitions: dict[Expr, Expr] = {}
        names = labels(*self._formulas)
        while new := {
            head: usual_case(plain(body))[0]
            for head, body in context.definitions.items()
            if key_of(head) in names and key_of(head) not in kept and head not in self._definitions
        }:
            self._definitions |= new
            names = labels(*new.values())
        sizes = [size for *_, size in self._model.samples]
        self._data = {*map(owner, (*self._model.observed, *self._model.labels)), *sizes}
        defined = (head for head in general.context(topic).definitions if key_of(head) in kept)
        self._statistics = [*statistics_of(general), *defined]
        self._data |= set(map(owner, self._statistics))
        self._data |= {owner(known) for known in self._model.knowns if set(sizes) & _ends(known, general)}
        self.right = self._carried(self._formulas, {})

    def __iter__(self) -> Iterator[Confusion]:
        """The likeliest first. Some may be right after all, which is for the caller to find out."""
        rules = (self._converted, self._of_the_prior, self._respelt, self._of_the_size, self._slips)
        for rule in rules:
            with suppress(OutOfReachError, ShapeError):
                yield from ((cause, wrong) for cause, wrong in rule() if wrong != self.right)

    def _carried(self, formulas: Sequence[Expr], changed: Mapping[Expr, Expr]) -> Formulas:
        context = Context(definitions={**self._definitions, **changed})
        return tuple(plain(unfold(formula, context)) for formula in formulas)

    def _converted(self) -> Iterator[Confusion]:
        for ending, (cause, convert) in _CONVERSIONS.items():
            if self._result.endswith(ending) and all(map(is_number, self.right)):
                yield _because(cause), tuple(map(convert, self.right))

    def _of_the_prior(self) -> Iterator[Confusion]:
        """A posterior's parameters are sums of what the prior and the data bring, and may be off from its exponents."""
        needs = self._general.needs(self._topic)
        topics = [topic for topic in needs if topic in ("posterior", "gibbs", "mean_field")]
        if not topics:
            return
        updated = {h: b for h, b in self._definitions.items() if h in self._general.context(topics[0]).definitions}
        data = set(self._data)
        for _ in updated:
            data |= {owner(head) for head, body in updated.items() if depends(body, *data)}

        def with_only(of_the_data: bool) -> Formulas:
            entries = [_only(each, data, of_the_data) if self._spellings else each for each in self._formulas]
            return self._carried(entries, {head: _only(body, data, of_the_data) for head, body in updated.items()})

        if self._topic != "evidence":
            yield _because("no_prior"), with_only(True)
        sides = Tuple(*(plain(step.claim.right) for step in self._general.derivations[topics[0]].steps))
        exponents = {power.exp for power in sides.atoms(Pow)}
        shifted = {h: b - 1 for h, b in updated.items() if is_number(h) and {h - 1, b - 1} & exponents}
        entries = [f - 1 if self._spellings and is_number(f) and f - 1 in exponents else f for f in self._formulas]
        yield _because("exponent"), self._carried(entries, shifted)
        if self._topic != "evidence" and not self._spellings:
            yield _because("no_data"), with_only(False)

    def _respelt(self) -> Iterator[Confusion]:
        """A given rate read as a scale, or a variance as a standard deviation; and the same in the answer."""
        model = self._model
        laws = (*model.priors, *map(model.distribution, model.observed))
        for law in chain.from_iterable(map(components_of, laws)):
            for spelling, value in law.arguments.items():
                given = plain(value)
                if given not in model.knowns or not isinstance(given, Symbol) or spelling not in _RESPELLINGS:
                    continue
                misread = {"var": given**2, "sd": sqrt(given)}.get(spelling, 1 / given)
                cause = words(f"exam_mistake.misread_{spelling}", name=given)
                yield cause, tuple(substitute(formula, {given: misread}) for formula in self.right)
        for place, spelling in enumerate(self._roles()):
            if spelling in _RESPELLINGS and is_number(self.right[place]):
                name, convert = _RESPELLINGS[spelling]
                yield _because(name), _with(self.right, place, convert(self.right[place]))

    def _roles(self) -> Sequence[str]:
        # Nobody takes the rate of a count for a scale.
        is_of_counts = self._model.is_one_sample and self._model.observation.support.integer
        roles = roles_of(self._model) if self._result in _ESTIMATES and not is_of_counts else {}
        estimated = [roles[name_of(unknown)] for unknown in self._model.unknowns] if roles else []
        return self._spellings or (estimated if len(estimated) == len(self.right) else [])

    def _of_the_size(self) -> Iterator[Confusion]:
        # With several samples, a divisor is seldom one size alone.
        for *_, size in self._model.samples if len(self._model.samples) == 1 else ():
            for place, role in enumerate(self._roles() if self._result in _ESTIMATES else ()):
                if role in ("sd", "var", "cov") and self._model.is_one_sample:
                    factor = sqrt(size / (size - 1)) if role == "sd" else size / (size - 1)
                    yield (
                        words("exam_mistake.unbiased", size=size),
                        _with(self.right, place, factor * self.right[place]),
                    )
            means = {
                product: product / size
                for product in Tuple(*self.right).atoms(Mul)
                if size in product.args and any(_is_a_mean(factor) for factor in product.args)
            }
            yield _because("mean_for_sum"), tuple(formula.xreplace(means) for formula in self.right)
            cause = "sum_for_mean" if self._result in _ESTIMATES else "one_observation"
            yield words(f"exam_mistake.{cause}", size=size), tuple(_for_one(each, size) for each in self.right)
            if self._result in _ESTIMATES:
                totals = {name: size * name for name in free_variables(Tuple(*self.right)) if _is_a_mean(name)}
                yield words("exam_mistake.sum_for_mean", size=size), tuple(f.xreplace(totals) for f in self.right)

    def _slips(self) -> Iterator[Confusion]:
        """In an entry or in a name that it uses: one of each kind, and then another."""
        written = [arrange(formula) for formula in (*self._formulas, *self._definitions.values())]
        names = [name for formula in (*written, *self._statistics) for name in visible_names(formula)]
        editor = Editor(list(dict.fromkeys(names)), {}, self._model.unknowns)
        by_kind: dict[str, list[tuple[int, Expr, Phrase]]] = defaultdict(list)
        for place, formula in enumerate(written):
            for edited, kind in editor.edits(formula):
                by_kind[kind.key.removeprefix("slip.")].append((place, plain(edited), kind))
        turns = zip_longest(*(by_kind[kind][:_MOST_ALIKE] for kind in _SLIPS))
        for place, edited, kind in filter(None, chain.from_iterable(turns)):
            if place < len(self._formulas):
                yield words("exam_mistake.slip", kind=kind), self._carried(_with(self._formulas, place, edited), {})
            else:
                name = list(self._definitions)[place - len(self._formulas)]
                yield words("exam_mistake.slip_in", name=name, kind=kind), self._carried(self._formulas, {name: edited})


def statistics_of(general: SymbolicSolution) -> list[Expr]:
    return list(general.outcome("likelihood").statistics.definitions) if "likelihood" in general.derivations else []


def _because(cause: str) -> Phrase:
    return words(f"exam_mistake.{cause}")


def _with(formulas: Formulas, place: int, formula: Expr) -> Formulas:
    return *formulas[:place], formula, *formulas[place + 1 :]


def _ends(name: Expr, general: SymbolicSolution) -> set[Expr]:
    return {end for *_, end in general.model.variable(name).plates}


def _is_a_mean(name: Basic) -> bool:
    return isinstance(name, Symbol) and "bar" in Name.of(name.name).accents


def _only(formula: Expr, data: Collection[Expr], of_the_data: bool) -> Expr:
    """Each sum of a term from the data and one from the prior, with only one of the two."""
    if isinstance(formula, Add):
        terms = [term for term in formula.args if depends(term, *data) == of_the_data]
        return Add(*terms) if terms else formula
    if isinstance(formula, Mul | Dot | Inverse) or (isinstance(formula, Pow) and formula.exp.is_negative):
        return formula.func(*(_only(arg, data, of_the_data) for arg in formula.args))
    return formula


def _for_one(formula: Expr, size: Expr) -> Expr:
    """With 1 for the size of the sample, except where that only says how far a sum runs."""
    if isinstance(formula, (*RANGED, Indexed, Matrix)) or not depends(formula, size):
        return formula
    if formula == size or (isinstance(formula, MatrixNode) and not isinstance(formula, Dot | Inverse)):
        return S.One if formula == size else formula
    return formula.func(*(_for_one(arg, size) for arg in formula.args))
