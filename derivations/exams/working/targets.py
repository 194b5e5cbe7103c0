"""One part of a question: which labels name its result, and whether a value in the student's names is right."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, Symbol, Tuple

from derivations.checking.page.outline import Operand
from derivations.compute.calculator import Calculator
from derivations.errors import OutOfReachError
from derivations.exams.key import record
from derivations.exams.key.formulas import context_of
from derivations.exams.key.prefix import from_prefix
from derivations.exams.marking.entries import Typed
from derivations.exams.marking.labels import Asked, Fit
from derivations.exams.marking.marker import Mark, Marker
from derivations.exams.marking.numbers import value_of
from derivations.exams.marking.sentences import tidied
from derivations.exams.marking.words import FILLERS, NEUTRAL, words_of
from derivations.exams.working.names import Names
from derivations.exams.working.setting import Setting
from derivations.families.catalogue import FAMILIES
from derivations.notation import latex
from derivations.phrases import words
from derivations.proof.judge import judge
from derivations.terms.binding import free_variables
from derivations.terms.claim import Claim, Sign
from derivations.terms.unfolding import unfold

_ESTIMATORS = ("mle", "map", "posterior_mean", "method_of_moments", "bayes_estimate")
_ORNAMENT = re.compile(r"hat|tilde|[\u0302\u0303*'′]|star|prime|ast|_\{?(?:\\\w+\{)?(?:[nN1]\b|post|new)|[ₙ₁]|[(\[]")
_OF_THE_DATA = re.compile(r"[(\[]\W*(?:\\mathcal\W*)?[D𝒟]\W*(?:\||\\mid)")
_HAT = re.compile("hat|\u0302")
_PROBABILITY = re.compile(r"\W*(?:\w+\{)?(?:[pPf]|Pr|pi)\}?\s*(?:\\left)?[(\[]")
_GIVEN = re.compile(r"\||\\mid\b|∣")
_CONDITIONAL = ("predictive", "plug_in", "posterior")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{(.*)\}", re.DOTALL)
_VAGUE = FILLERS | NEUTRAL["of_the_data"] | {*"pfjklcqzwv", "theta", "lambda", "mu", "posterior"}


class Valued(Struct, frozen=True):
    """The mark for a value as ``cell`` spells it. It ``is_general`` if it is a formula where a number is asked for."""

    mark: Mark
    cell: str
    is_general: bool = False


class Target:
    def __init__(self, part: record.Part, asked: Asked, setting: Setting) -> None:
        self.part, self.asked, self._setting = part, asked, setting
        self.topic = part.name.removesuffix("_formula")
        self.marker = Marker(part.answer, asked)
        answer = part.answer
        self.entries = len(answer.entries) if isinstance(answer, record.Numbers | record.Formulas) else 0
        self.is_estimate = asked.result in _ESTIMATORS
        self.is_interval = "interval" in self.topic
        self._own_words = set(words_of(self.topic)) - FILLERS
        self._marks: dict[Typed, Mark] = {}

    def fit(self, label: str) -> tuple[Fit | None, bool] | None:
        """The entry that a label names, if it tells which, and whether it marks it as a result, as a hat does."""
        if not self.entries or _OF_THE_DATA.search(label):
            return None
        written, fits = words_of(label), self.marker.labels.fits(label)
        has_own_word = bool(self._own_words & set(written))
        if not fits and has_own_word and not (self.is_estimate or self.asked.family):
            fits = self.marker.labels.fits(" ".join(word for word in written if word not in {*self._own_words, "mle"}))
        if not fits:
            is_another_hat = self.is_estimate and len(written) == self.entries == 1 and _HAT.search(label)
            return (Fit(0, Fraction(1), (0, 0)), False) if is_another_hat else None
        fit = fits[0] if len(fits) == 1 else None
        names_an_entry, is_marked = bool(fit and fit.closeness[0]), bool(_ORNAMENT.search(label))
        if self.asked.family:
            is_a_rate = "lambda" in written and Symbol("lambda") in self._setting.unknowns
            is_other = is_a_rate or "map" in written or _PROBABILITY.match(label)
            return (fit, is_marked) if names_an_entry and not is_other else None
        if self.asked.result in _CONDITIONAL and _PROBABILITY.match(label):
            # p(spam) and p(x | spam) are steps to p(spam | x).
            given = _GIVEN.split(label)[1:]
            return fit, bool(given) and not any(each.closeness[0] for each in self.marker.labels.fits(given[0]))
        is_named = has_own_word or not (names_an_entry or set(written) <= _VAGUE)
        is_a_call = bool(re.search(r"[(\[]", label))
        if is_a_call and (
            (written[:1] == ["i"] and "information" not in self.topic) or (self.is_estimate and written[:1] == ["p"])
        ):
            return None
        if is_a_call and self.topic.startswith("posterior_") and not (_GIVEN.search(label) or "posterior" in written):
            return fit, False  # E[θ] may be the prior's
        if is_named or is_a_call or (names_an_entry and (self.is_estimate or self.entries > 1)):
            return fit, is_marked or is_named
        return None

    def is_the_density(self, formula: Expr | None) -> bool:
        """Whether a formula is the posterior's density, with its constant."""
        family, answer = FAMILIES.get(self.asked.family or ""), self.part.answer
        if formula is None or family is None or not self._setting.kernels or len(self._setting.unknowns) > 1:
            return False
        if isinstance(answer, record.Formulas):
            arguments = {entry.label: unfold(from_prefix(entry.expr), context_of(answer)) for entry in answer.entries}
        else:
            numbers = answer.entries if isinstance(answer, record.Numbers) else []
            arguments = {n.label: value_of(n.exact, n.value)[0] for n in numbers if isinstance(n, record.Number)}
        if family.has_categories or len(arguments) != len(family.parameters):
            return False
        with suppress(KeyError):  # the labels are not the family's own
            density = family(self._setting.unknowns[0], arguments).formula
            return judge(Claim(density, Sign.EQUAL, formula), self._setting.context).verified
        return False

    def valued(self, sides: Sequence[Operand], fit: Fit | None, text: str, names: Names) -> list[Valued]:
        """Each side of a chain, as the entry that fits or else as the whole answer."""
        return [self._valued(side, fit, side.side.span.of(text), names) for side in sides]

    def _valued(self, side: Operand, fit: Fit | None, written: str, names: Names) -> Valued:
        law = names.law(side) if self.asked.family and not fit else None
        parts = law.positional if law else (side.expr,)
        has_names = None not in parts and bool(free_variables(Tuple(*parts)))
        wants_numbers = isinstance(self.part.answer, record.Numbers)
        cell = tidied(_BOX.sub(r"\1", written).replace("&", " " if "begin" not in written else "&"))
        if wants_numbers and has_names and re.search("[A-Za-zα-ω]", re.sub(r"\\[a-z]+|[0-9]e", "", cell)):
            own = Valued(Mark(False, str(words("doubt.unreadable"))), cell, is_general=True)
        elif not (own := Valued(self._mark(cell, fit), cell)).mark.doubt or not has_names:
            return own
        meant = [self._spelt(names.translated(part), wants_numbers) for part in parts]
        if None in meant:
            return own
        cell = f"{law.family.name}({', '.join(map(str, meant))})" if law and law.family else str(meant[0])
        mark = self._mark(cell, fit)
        is_open = mark.doubt or (not mark.is_right and names.is_guess(Tuple(*parts)))
        return replace(own, is_general=wants_numbers) if is_open else Valued(mark, cell, wants_numbers)

    def _spelt(self, formula: Expr | None, as_number: bool) -> str | None:
        if formula is not None and not as_number:
            return latex(formula)
        with suppress(OutOfReachError):
            number = None if formula is None else Calculator(self._setting.context).number(formula)
            return None if number is None else str(number if number.is_Rational else float(number))
        return None

    def _mark(self, cell: str, fit: Fit | None) -> Mark:
        if fit is None or (self.entries == 1 and fit.power == 1):
            return self.marker(cell)
        typed = Typed((cell,), fit.place, fit.power)
        if typed not in self._marks:
            self._marks[typed] = self.marker.of_entry(typed)
        return self._marks[typed]
