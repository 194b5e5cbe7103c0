"""The ruling on a step that is meant to hold for any densities."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, Tuple, log
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import Ruling, inside_moments, undecided
from derivations.checking.diagnose.repairs import Repair, sign_edits
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.step_checker import RELATIONS, Answer, StepChecker, described, explained
from derivations.checking.latent.edits import repairs_of
from derivations.checking.latent.notation import Notation
from derivations.checking.latent.parameters import with_shared_parameters
from derivations.checking.latent.tables import Tables
from derivations.checking.page.conventions import CONVENTIONS
from derivations.checking.page.densities import as_density, densities_in, is_divergence, variable_of
from derivations.checking.page.heads import head_of, is_constant, is_variable, names_in, stem_of
from derivations.checking.page.outline import Operand
from derivations.checking.prose.lexicon import pattern
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.phrases import words
from derivations.proof.judge import Judgement, Verdict, unchecked
from derivations.terms.claim import Sign
from derivations.terms.nodes import Term, term
from derivations.terms.parts import atoms
from derivations.terms.symbols import Name
from derivations.terms.written import plain

_REPAIRS = 60
_PASSAGE = 240  # characters before a statement, in which words may narrow it
_REVERSED = {
    Sign.LESS: Sign.AT_LEAST,
    Sign.AT_MOST: Sign.AT_LEAST,
    Sign.GREATER: Sign.AT_MOST,
    Sign.AT_LEAST: Sign.AT_MOST,
}
_WEAKENED = {Sign.LESS: Sign.AT_MOST, Sign.GREATER: Sign.AT_LEAST}


def rule_on_densities(checker: StepChecker, question: Question) -> Ruling | None:
    """Nothing, unless the step sums over a variable that has a density, or is about the logarithms of densities."""
    if question.sign not in (Sign.EQUAL, *RELATIONS):
        return None
    checker.work.begin_step()
    with suppress(OutOfReachError):
        steps = [_Step(checker, question, *sides) for sides in _readings(checker, question)]
        if not steps[0].is_about_densities():
            return None
        for step in steps:
            if (judgement := step.judged()).verified:
                return Ruling(described(judgement, words("latent.on_tables")))
        return steps[0].diagnosis()
    return None


def rule_before_integrating(checker: StepChecker, question: Question) -> Ruling | None:
    """Integrals and series of examples are slow and prove nothing, so they are spared where that is possible."""
    if question.sign not in (Sign.EQUAL, *RELATIONS) or not all(map(densities_in, question.sides)):
        return None
    obligation = checker.obligation_if_any(question, Interpretation())
    if obligation is None or obligation.is_general or not (obligation.has_integral or obligation.has_series):
        return None
    with suppress(OutOfReachError):
        if (inner := inside_moments(question)) and (within := checker.answer(inner)).judgement.verified:
            return Ruling.of(within)
        step = _Step(checker, question, *next(_readings(checker, question)))
        if step.is_about_densities() and (judgement := step.judged()).verified:
            judgement = described(judgement, words("latent.on_tables"))
            if question.sign in RELATIONS and obligation.has_integral:  # no examples would do without the guess
                return Ruling(judgement)
            return None if judgement.guesses else Ruling.of(Answer(judgement, obligation))
    return None


def _readings(checker: StepChecker, question: Question) -> Iterator[tuple[Expr, Expr]]:
    """log p(x | z) p(z) may be the log of both."""

    def readings(side: Operand | Expr) -> list[Expr]:
        if not isinstance(side, Operand):
            return [side]
        usual = side.reading()
        rivals = (
            side.reading(frozenset({doubt})) for doubt in sorted(set(usual.doubts if usual else ()) - CONVENTIONS)
        )
        return list(dict.fromkeys([checker.page.expr(side), *(rival.expr for rival in rivals if rival)]))

    return product(readings(question.left), readings(question.right))


class _Step(Struct, frozen=True):
    checker: StepChecker
    question: Question
    left: Expr
    right: Expr

    def is_about_densities(self) -> bool:
        tables = Tables(self._spelt_out(self._notation()))
        return bool(tables.totals) or all(any(map(densities_in, atoms(side, log))) for side in tables.sides)

    def judged(self, sign: Sign | None = None, notation: Notation | None = None) -> Judgement:
        notation = notation or self._notation()
        try:
            sides, understood = with_shared_parameters(self._spelt_out(notation))
            notation.guesses.update(words("latent.understood", name=spelt(name)) for name in understood)
            return self._on(Tables(sides), sign or self.question.sign, notation)
        except OutOfReachError as obstacle:
            return unchecked(obstacle.args[0])

    def diagnosis(self) -> Ruling | None:
        """A failure is a slip unless a usual assumption explains it, and then only on evidence that it is a claim."""
        refutation, notation = self.judged(), self._notation()
        tables = Tables(self._spelt_out(notation))
        if refutation.verdict is not Verdict.WRONG or not self._is_a_claim(tables, notation):
            return None
        if notation.used and self.judged(notation=self._notation(by_last_rows=True)).verified:
            return undecided(words("latent.by_another_row"))
        refutation, sign = explained(refutation, "latent.fails"), self.question.sign
        if sign in RELATIONS and self.judged(_REVERSED[sign]).verified:
            is_equal = self.judged(Sign.EQUAL).verified
            return None if is_equal else Ruling(explained(refutation, "latent.reversed"))
        if self._may_rest_on_the_model(tables):
            return None
        repair = self._repair(notation)
        if self._may_be_tight(tables):
            by_the_page = self.judged(notation=self._notation(with_laws=True))
            if by_the_page.verified and repair is None:
                return Ruling(described(by_the_page, words("latent.on_tables")))
            return undecided(words("latent.posterior_only"))
        if (self._says("dropped") or not tables.totals) and not (repair and _changes_a_sign(repair)):
            return None  # log p(θ | x) is often written without its constant
        return Ruling(refutation, repair) if repair or self._is_evident(tables) else None

    def _notation(self, with_laws: bool = False, by_last_rows: bool = False) -> Notation:
        return Notation(self.checker.page, self.question.at, with_laws, by_last_rows)

    def _spelt_out(self, notation: Notation) -> list[Expr]:
        return [notation(self.left), notation(self.right)]

    def _on(self, tables: Tables, sign: Sign, notation: Notation | None = None) -> Judgement:
        left, right = tables.worked_out()
        question = Question(left, sign, right, self.question.at, assumptions=self.question.assumptions)
        for guess in (*(notation.guesses if notation else ()), *[words("latent.factorises")] * tables.factorises):
            question = question.guessing(guess)
        obligation = self.checker.obligation(question, Interpretation(by_custom=False, with_symbols=False))
        obligation = replace(obligation, context=obligation.context.within(tables.domains), is_general=False)
        return self.checker.judged(question, obligation)

    def _holds_on(self, tables: Tables) -> bool:
        """Whether it could not be refuted there."""
        sign = _WEAKENED.get(self.question.sign, self.question.sign)
        return self._on(tables, sign).verdict is not Verdict.WRONG

    @property
    def _is_opening(self) -> bool:
        return self.question.left is self.question.at.operands[0]

    def _is_a_claim(self, tables: Tables, notation: Notation) -> bool:
        """Not so if it chooses a q, sets a condition, or has a name that may have got its meaning in words."""
        at, head = self.question.at, head_of(self.left)
        chosen = as_density(head.name) if head and self._is_opening else None
        if (chosen is not None and chosen.operator != "p") or (at.reach is not None and not at.formula.is_display):
            return False
        if self.question.sign is Sign.EQUAL and any(map(is_constant, tables.sides)):
            return False
        if not all(at.section.is_beside(fact.statement.section) for fact in notation.used):
            return False
        if len({Name.of(name).stem for name in tables.variables}) < len(tables.variables):
            return False  # z* may be a value of z
        left, right = map(_other_names, tables.sides)
        return left == right

    def _may_rest_on_the_model(self, tables: Tables) -> bool:
        """Writers drop parameters that do not matter, and three variables may have independences."""
        if len(tables.variables) > 2 and self._holds_on(Tables(tables.sides, merged=True, independent=True)):
            return True
        letters = {density.operator for density in tables.densities}
        parameters = {(d.operator, frozenset(map(_stem, tables.conditions(d)))) for d in tables.densities}
        is_explicit = len(parameters) == len(letters) == len({letter[0] for letter in letters})
        if is_explicit and self.question.sign is Sign.EQUAL and not self._is_opening and not self._says("tight"):
            return False  # so θ for θ_old is a slip
        is_independent = len(tables.variables) == 2 and self._says("independent")
        return self._holds_on(Tables(tables.sides, merged=True, independent=is_independent))

    def _may_be_tight(self, tables: Tables) -> bool:
        """Whether it holds if q is the posterior, and the page may have made it so."""
        at, table = self.question.at, self.checker.table
        chosen = [d for d in tables.densities if d.operator != "p"]
        near = (s for s in table.statements[: at.position + 3] if s.section == at.section and s.signs)
        letters = (
            [{d.operator[0] for d in densities_in(side)} for side in s.exprs]
            for s in near
            if s is not at and s.exprs and as_density(s.exprs[0])
        )
        is_set = any(first == {"q"} and all(not rest or "p" in rest for rest in others) for first, *others in letters)
        if not chosen or not (is_set or self._says("tight")):
            return False
        drawn = dict.fromkeys(s for density in tables.densities if density.operator == "p" for s in density.subjects)
        posteriors = {}
        for density in chosen:
            hidden = names_in(Tuple(*map(variable_of, density.subjects)))
            data = (item for item in drawn if not names_in(variable_of(item)) & hidden)
            posteriors[density] = term("p", *density.subjects, given=tuple(data))
        self.checker.work.begin_step()
        return self._holds_on(Tables([side.xreplace(posteriors) for side in tables.sides], merged=True))

    def _is_evident(self, tables: Tables) -> bool:
        """Whether a step of a chain has nothing in it but densities, of which the page has said nothing."""
        at, table = self.question.at, self.checker.table
        if self._is_opening or self.question.sign is not Sign.EQUAL or self._says("case"):
            return False
        written = (key for key in table.labels_before(at) if (density := as_density(key)) is not None and density)
        has_formulas = any(not densities_in(fact.value) for key in written for fact in table.definitions(key, at))
        has_laws = any(table.laws.of(name, at) for name in tables.variables)
        left, right = (Tables([side]).variables for side in tables.sides)
        is_plain = not any(map(_other_names, tables.sides)) and left == right and len(left) <= 2
        return is_plain and not (has_formulas or has_laws or self._notation_guesses())

    def _notation_guesses(self) -> bool:
        self._spelt_out(notation := self._notation())
        return bool(notation.guesses)

    def _says(self, cue: str) -> bool:
        at, text = self.question.at, self.checker.page.text
        start = max(at.start - _PASSAGE, text.rfind("\n#", 0, at.start), 0)
        return bool(pattern(f"latent_{cue}").search(text[start : max(at.sentence.span.end, at.formula.span.end)]))

    def _repair(self, notation: Notation) -> Repair | None:
        """A name may be defined again with the other sign, and a page may have its own order for a divergence."""
        is_named = self._is_opening and head_of(self.left) is not None and bool(notation.used)
        is_defining = self._is_opening and is_divergence(self.left)
        self.checker.work.begin_step()
        for repair in islice(repairs_of(self.right, self.left), _REPAIRS):
            if replace(self, right=repair.expr).judged().verified:
                return None if is_named and plain(repair.expr) == -plain(self.right) else repair
        self.checker.work.begin_step()
        for repair in islice(repairs_of(self.left, self.right), _REPAIRS * (self._is_opening and not is_defining)):
            if replace(self, left=repair.expr).judged().verified:
                return replace(repair, is_on_left=True)
        return None


def _changes_a_sign(repair: Repair) -> bool:
    return repair.new in sign_edits(repair.old)


def _other_names(side: Expr) -> frozenset[str]:
    """The variables and functions outside the densities, less the sizes of sums."""
    bare = side.xreplace({part: term("p") for part in atoms(side, Term) if as_density(part) is not None})
    sizes = (name for part in bare.atoms(Tuple) if len(part) == 3 for name in names_in(Tuple(*part[1:])))
    bound = (name for part in bare.atoms(Tuple) if len(part) == 3 for name in names_in(part[0]))
    return names_in(bare).difference(sizes, bound).union(call.name for call in atoms(bare, AppliedUndef))


def _stem(condition: Expr) -> str:
    return stem_of(condition) if is_variable(condition) else str(condition)
