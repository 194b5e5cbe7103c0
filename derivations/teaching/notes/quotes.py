"""The places in a chapter's prose, such as ``{{mle.theta}}``, that take a derived formula or number."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sympy import Symbol

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.errors import InputError, OutOfReachError
from derivations.inference.core.example import with_value
from derivations.inference.core.problem import Problem
from derivations.inference.core.solution import Quantity
from derivations.inference.topics.results import TOPIC_OF
from derivations.phrases import Phrase, words
from derivations.proof.derivation import Step
from derivations.proof.judge import Verdict
from derivations.reading.syntax.spelling import nearest
from derivations.teaching.notes.blocks import located
from derivations.teaching.notes.lessons import Lessons
from derivations.teaching.notes.model_block import Request
from derivations.teaching.notes.quoted import FORMS, Place, givens_of
from derivations.teaching.notes.stretches import Stretch
from derivations.teaching.pages.places import Shown, substituted
from derivations.terms.context import Context
from derivations.terms.symbols import name_of, plain_name

_TOPIC_OF = TOPIC_OF | {name: name for name in ("gibbs", "mean_field", "elbo", "em")}
RESULTS = frozenset(name.partition(".")[0] for name in _TOPIC_OF)
_FORM = re.compile(rf"^(.+?)(?:\.({'|'.join(FORMS)})(?:(?<=decimal)\.(\d\d?))?)?$")
_LIKENESS = 0.8  # at which another program's {{date}} is not taken for {{data}}
_BLANK = "?"


class Quoter(Struct, frozen=True):
    """Fills the places. In a ``handout``, one that would give away an exercise is left blank."""

    path: Path
    lessons: Lessons
    is_handout: bool

    def quoted(self, stretches: Sequence[Stretch], notify: Callable[[str], None]) -> list[Stretch]:
        """In maths, {{a}} is also good LaTeX, so it is a place only in a chapter that has a surer one."""
        doubtful: list[Phrase] = []
        sure = [self._filled(stretch, doubtful.append) for stretch in stretches]
        if sure != list(stretches):
            return [self._filled(stretch, None) for stretch in stretches] if doubtful else sure
        for notice in doubtful[:1]:
            notify(str(notice))
        return sure

    def _filled(self, stretch: Stretch, doubt: Callable[[Phrase], None] | None) -> Stretch:
        def value(name: str, typed: str, is_maths: bool) -> Shown | None:
            line = stretch.line + stretch.text.count("\n", 0, stretch.text.find(typed))
            is_latex = is_maths and not set(typed) & set(". ")
            with located(self.path, line):
                shown = self._value(name, typed, stretch.request, may_be_slip=not is_latex)
            if shown is None or not (is_latex and doubt):
                return shown
            place = f"{self.path}:{line}"
            doubt(words("chapter_notice.left_as_latex", place=place, typed=typed, spaced=f"{{{{ {name} }}}}"))
            return None

        return replace(stretch, text=substituted(stretch.text, value))

    def _value(self, name: str, typed: str, request: Request | None, may_be_slip: bool) -> Shown | None:
        named = {each.name: each for each in self.lessons.requests if each.name}
        block, _, rest = name.partition(".")
        is_named = bool(rest) and block in named
        request, prefix, name = (named[block], f"{block}.", rest) if is_named else (request, "", name)
        path, form, digits = _FORM.findall(name)[0]
        root, *parts = map(plain_name, path.split("."))
        if request is None:
            if root in RESULTS and parts:
                raise InputError(words("quote_error.no_model", place=typed))
            return None
        problem = self.lessons.problem(request)
        place, givens = Place(typed, prefix, form, digits), givens_of(problem)
        if root in givens:
            found, is_secret = givens[root], False
        elif root in RESULTS:
            topic = _TOPIC_OF.get(".".join([root, *parts[:1]])) or _topic_of(root)
            found, is_secret = self._result(request, root, topic, typed), self.lessons.is_secret(request, topic)
        elif root in (defined := self._defined(request)):
            topic, step = defined[root]
            found, is_secret = (
                _evaluated(step, [each for _, each in defined.values()], problem),
                self.lessons.is_secret(request, topic),
            )
        else:
            known = sorted({*RESULTS, *givens, *defined, *(named if parts else ())})
            # An unknown or a form shows that the place is meant for derive.
            is_ours = is_named or bool(form) or not set(parts).isdisjoint(map(name_of, problem.model.unknowns))
            swapped = (name for name in known if root[2:] and sorted(name) == sorted(root) and is_ours)
            near = next(swapped, None) or nearest(root, known, 0.6 if is_ours else _LIKENESS)
            if is_ours or (near and may_be_slip and root[2:]):
                at_hand = [*givens, *defined, *self.lessons.solution(request).results]
                raise place.refusal([".".join([near, *parts])] if near else at_hand, bool(near))
            return None
        if (leaf := place.followed(found, [root], parts, is_ours=is_named or root not in givens)) is None:
            return None
        shown = place.shown(leaf)
        return _BLANK if is_secret and self.is_handout else shown

    def _result(self, request: Request, name: str, topic: str, typed: str) -> Any:
        results = self.lessons.solution(request).results if request.has_derivations else {}
        if name not in results or name == "moments":
            try:
                results = self.lessons.solution(request, [topic]).results
            except InputError:
                results = {}
        if results.get(name) is None:
            raise InputError(words("quote_error.not_applicable", place=typed))
        return results[name]

    def _defined(self, request: Request) -> dict[str, tuple[str, Step]]:
        """The names that the chapter's derivations bring in, such as N_1, each with its topic and its definition."""
        steps = (pair for pair in self.lessons.steps(request.question.model) if isinstance(pair[1].claim.left, Symbol))
        given = [(topic, step) for topic, step in steps if step.judgement.verdict is Verdict.GIVEN]
        return {name_of(step.claim.left): (topic, step) for topic, step in reversed(given)}


def _evaluated(definition: Step, others: Sequence[Step], problem: Problem) -> Quantity:
    general = Quantity(definition.claim.right)
    context = Context(definitions={step.claim.left: step.claim.right for step in others}).joined(definition.context)
    with suppress(MissingValueError, OutOfReachError):
        number = Calculator(context.fixing(problem.values)).number(definition.claim.right)
        return general if number is None else with_value(general, number)
    return general


def _topic_of(root: str) -> str:
    return next(topic for name, topic in _TOPIC_OF.items() if name.partition(".")[0] == root)
