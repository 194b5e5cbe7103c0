"""An equation that is solved row by row: each row must follow from the one before."""

from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Expr, Indexed, Integer, Max, Min, Mul, Piecewise, Sum, Symbol, Tuple

from derivations.algebra.rational import factored
from derivations.algebra.sums import tidy_sums
from derivations.checking.diagnose.diagnosis import Ruling
from derivations.checking.diagnose.repairs import Repair, find_repair
from derivations.checking.diagnose.unsaid import by_what_is_unsaid
from derivations.checking.interpret.expansion import Expansion
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import ProofObligation
from derivations.checking.interpret.page_context import UNVERIFIED
from derivations.checking.interpret.responsibilities import is_about_mixtures, looks_like_one, may_be_one
from derivations.checking.interpret.setting_up import comes_to_the_same, set_up
from derivations.checking.interpret.step_checker import Answer, StepChecker, described, explained
from derivations.checking.page.heads import (
    are_alike,
    estimated,
    head_of,
    indices_of,
    is_constant,
    is_variable,
    names_in,
    renamed,
    stem_of,
    unknown_in,
    uses_in,
)
from derivations.checking.page.outline import Statement
from derivations.checking.page.results import Topic, stated_by
from derivations.checking.relations.consequence import consequence
from derivations.checking.relations.equations import Equation, isolates
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.proof.judge import Judgement, unchecked
from derivations.terms.binding import free_variables
from derivations.terms.claim import Claim, Sign
from derivations.terms.matrices import Matrix, is_number
from derivations.terms.nodes import OrderStatistic, Partial, Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import Name, name_of
from derivations.terms.unfolding import unfold

_REPAIRS = 100
_BY_CASES = (OrderStatistic, Piecewise, Max, Min)  # such a solution need not be a root


def rule_on_row(
    checker: StepChecker, at: Statement, candidates: list[Equation], may_blame: bool = True
) -> tuple[Ruling, Equation] | None:
    """The ruling on a statement's first relation as a row of one of these equations, if that gives one."""
    rows = [_Row(checker, at, equation) for equation in candidates if _may_follow(checker, at, equation)]
    failures: list[tuple[_Row, Answer]] = []
    doubtful = None
    for row in rows:
        answer = row.answer()
        if answer.obligation and answer.judgement.verified:
            if (flaw := _flaw_in(checker, answer.obligation)) is None:
                is_shown = not row.equation.is_unwritten
                judgement = answer.judgement if is_shown else described(answer.judgement, words("how.stationary"))
                return Ruling(judgement), row.equation
            doubtful = doubtful or (Ruling(unchecked(flaw)), row.equation)
        failures += [(row, answer)] if answer.refuted_in and may_blame else []
    for row, answer in failures:
        # Only the latest row for an unknown is owed anything: a slip before it has had its alarm.
        is_latest = row is next(other for other in rows if other.equation.unknown == row.equation.unknown)
        if is_latest and answer.obligation and (ruling := row.diagnosis(answer.judgement, answer.obligation)):
            return ruling, row.equation
    return doubtful


def _may_follow(checker: StepChecker, at: Statement, equation: Equation) -> bool:
    """An unchecked claim that is made again is no row, and nor is a probability that the equation does not have."""
    is_again = equation.statement.operands[0].spelling == at.operands[0].spelling
    if is_again and UNVERIFIED in checker.page.doubts.get(equation.last, ()):
        return False
    if (is_number(equation.residual) and not all(map(is_number, at.exprs[:2]))) or not are_alike(*at.exprs[:2]):
        return False
    if _estimates_another(at, equation) or (equation.is_unwritten and not _is_estimate(at, equation.unknown)):
        return False
    return equation.residual.has(Term) or not isinstance(at.exprs[0], Term)


def _estimates_another(at: Statement, equation: Equation) -> bool:
    """λ̂_2 owes nothing to the derivative by λ_1."""
    head, unknown = head_of(at.exprs[0]), equation.unknown
    is_entry = head is not None and bool(indices_of(head.name) and indices_of(unknown))
    return is_entry and Tuple(*indices_of(unknown)).has(Integer) and head.name.indices != unknown.indices  # type: ignore[union-attr]


def _is_estimate(at: Statement, unknown: Expr | None) -> bool:
    head = head_of(at.exprs[0])
    return bool(head and unknown and is_variable(head.name) and estimated(name_of(head.name)) == name_of(unknown))


class _Row(Struct, frozen=True, eq=False):
    checker: StepChecker
    at: Statement
    equation: Equation

    def answer(self) -> Answer:
        """The first interpretation in which the row follows, or else the refutation that is nearest to its names."""
        left, right = self.at.exprs[:2]
        best = Answer(unchecked(words("step.nothing_shared")))
        built: list[ProofObligation] = []
        tried: list[ProofObligation] = []
        for view in (
            Interpretation(undefined=names_in(self.equation.residual) & names_in(Tuple(left, right))),
            Interpretation(),
            Interpretation(with_assumptions=True, with_constraints=True),
            Interpretation(with_symbols=False),
        ):
            if any(comes_to_the_same(other, view) for other in built):
                continue
            try:
                obligation = self._obligation(left, right, view)
            except OutOfReachError:
                break
            built.append(obligation)
            if not self._is_about_it(obligation) or any(obligation.context.key == o.context.key for o in tried):
                continue
            tried.append(obligation)
            answer = Answer(self._judged(obligation), obligation)
            if answer.judgement.verified:
                return self._without_custom(obligation) or answer
            if not best.refuted_in or (answer.refuted_in and _is_balanced(obligation) > _is_balanced(best.refuted_in)):
                best = answer
        return best

    def diagnosis(self, refutation: Judgement, obligation: ProofObligation) -> Ruling | None:
        """A row that does not follow is wrong only on evidence that it is meant to."""
        if not self._is_comparable(obligation) or self._is_another_estimate() or self._needs_a_total(obligation):
            return None
        at, (left, right), unknown = self.at, self.at.exprs[:2], self.equation.unknown
        is_next = self.equation.statement.position == at.position - 1
        has_unknown = unknown is not None and name_of(unknown) in names_in(Tuple(left, right))
        is_solving = self._gives_the_solution() or (is_next and has_unknown and self._shares_its_display())
        if not (is_solving or is_next or has_unknown):
            return None
        if unsaid := self._after_a_slip() or by_what_is_unsaid(obligation, self._judged, is_a_row=True):
            return Ruling(unsaid)
        repair = self._repair(obligation.expansion.view)
        if self._may_be_a_case(obligation, repair):
            return None
        if indices_of(unknown) and not repair and may_rest_on_others(right, unknown, self.equation.residual):
            return None
        if is_solving or (is_next and at.is_implied) or (repair and not self._may_stand_alone(obligation)):
            return Ruling(explained(refutation, "step.no_row"), repair)
        return None

    def _obligation(self, left: Expr, right: Expr, view: Interpretation) -> ProofObligation:
        page, equation, head = self.checker.page, self.equation, unknown_in(left)
        expansion = Expansion(page, self.at, view)
        expansion.assumptions.update(page.doubts.get(equation.last, frozenset()) - {UNVERIFIED})
        sides = [head.name, head.undo(right)] if head and is_variable(head.name) else [left, right]
        sides = [expansion(side) for side in (*sides, equation.residual)]
        # θ̂ and θ are one unknown here, unless a side has both.
        names = [names_in(side) for side in sides]
        hats = {name: plain for some in names for name in some if (plain := estimated(name))}
        hats = {name: plain for name, plain in hats.items() if not any({name, plain} <= some for some in names)}
        # The estimator is the estimate in capitals.
        data = {Name.of(name).stem for name in names[2]} & set("xyt")
        capitals = (name for name in names[1] - names[2] if Name.of(name).stem in map(str.upper, data))
        hats |= {name: name[0].lower() + name[1:] for name in capitals if not self._has_a_formula(name)}
        sides = [_as_in(sides[2], renamed(side, hats)) for side in sides]
        return set_up(sides, expansion, free=[*filter(None, [equation.unknown]), *filter(is_variable, sides[:1])])

    def _judged(self, obligation: ProofObligation) -> Judgement:
        return consequence(self.checker, obligation, self.equation.unknown)

    def _after_a_slip(self) -> Judgement | None:
        """The row may follow from the gradient itself, and not from the wrong formula for it."""
        above = self.equation.statement
        if self.checker.slip is not above or not isinstance(above.exprs[0], Partial):
            return None
        if is_number(above.exprs[0]) and not indices_of(self.equation.unknown):
            return None
        gradient = Expansion(self.checker.page, above, Interpretation()).read(above.operands[0])
        answer = replace(self, equation=replace(self.equation, residual=gradient)).answer()
        return unchecked(words("step.undoes_a_slip")) if answer.judgement.verified else None

    def _has_a_formula(self, name: str) -> bool:
        return bool(self.checker.table.definitions(Symbol(name), self.at))

    def _without_custom(self, customary: ProofObligation) -> Answer | None:
        if not customary.expansion.has_customs:
            return None
        with suppress(OutOfReachError):
            left, right = self.at.exprs[:2]
            obligation = self._obligation(left, right, replace(customary.expansion.view, by_custom=False))
            judgement = self._judged(obligation)
            return Answer(judgement, obligation) if judgement.verified else None
        return None

    def _is_about_it(self, obligation: ProofObligation) -> bool:
        """Not so if they share no name, or if the row only picks a value for one of several."""
        left, right = self.at.exprs[:2]
        is_choice = is_constant(right) and right != 0 and is_variable(left) and len(obligation.variables[2]) > 1
        return bool(_names_in_the_row(obligation) & obligation.variables[2]) and not is_choice

    def _is_comparable(self, obligation: ProofObligation) -> bool:
        """Whether the row has the names of its equation, less any that cancel."""
        row, source, equation = _names_in_the_row(obligation), obligation.variables[2], self.equation
        if not row <= source or any(obligation.opaque) or equation.is_solved or self.at.exprs[1].has(*_BY_CASES):
            return False
        return row == source or _cancels(obligation, source - row, equation.unknown)

    def _is_another_estimate(self) -> bool:
        """That of another unknown, or one that the words do not tie to a derivative that is not shown."""
        stated, unknown = stated_by(self.at, self.checker.page.text), self.equation.unknown
        if stated and unknown is not None and name_of(unknown) not in names_in(stated.subject):
            return True
        is_by_likelihood = stated and Topic.MLE in (stated.announced, *stated.topics[:1] * (len(stated.topics) == 1))
        return self.equation.is_unwritten and not (stated and is_by_likelihood and not stated.may_be_another)

    def _needs_a_total(self, obligation: ProofObligation) -> bool:
        """An unknown that all components share rests on what the responsibilities add up to, which may be unsaid."""
        weights = [
            entry for entry in atoms(Tuple(*obligation.formulas), Indexed) if entry.rank > 1 and may_be_one(entry)
        ]
        if not weights or indices_of(self.equation.unknown) or not is_about_mixtures(obligation.expansion):
            return False
        left, right = self.at.exprs[:2]
        return not any(
            map(
                looks_like_one, self._obligation(left, right, Interpretation(with_constraints=True)).context.definitions
            )
        )

    def _gives_the_solution(self) -> bool:
        unknown, sides = self.equation.unknown, self.at.exprs[:2]
        has_estimate = unknown is not None and name_of(unknown) in map(estimated, names_in(Tuple(*sides)))
        return has_estimate or isolates(self.at, unknown)

    def _shares_its_display(self) -> bool:
        return self.equation.statement.formula == self.at.formula

    def _may_be_a_case(self, obligation: ProofObligation, repair: Repair | None) -> bool:
        is_restated = bool(self.checker.table.definitions(self.at.exprs[0], self.at, may_follow=False))
        is_weighted = any(map(looks_like_one, atoms(self.at.exprs[1], Indexed)))  # and so about any mixture
        differs = is_restated or not (is_weighted or _is_balanced(obligation))
        return self.at.is_hedged and differs and not (repair and repair.keeps_names)

    def _may_stand_alone(self, obligation: ProofObligation) -> bool:
        """Whether the row may be a definition, or one more equation of a system."""
        (left, right), above = self.at.exprs[:2], self.equation.statement
        both_vanish = right == 0 and above.exprs[-1] == 0 and self.equation.unknown is None
        is_below_a_row = self._shares_its_display() and not head_of(above.operands[0].expr)
        is_definition = head_of(left) is not None and not is_below_a_row and not any(map(estimated, names_in(left)))
        is_definition = is_definition and not (isinstance(left, Matrix) and _is_balanced(obligation))
        return len(_names_in_the_row(obligation)) < 2 or both_vanish or is_definition

    def _repair(self, view: Interpretation) -> Repair | None:
        left, right = self.at.exprs[:2]

        def holds(left: Expr, right: Expr) -> bool:
            return self._judged(self._obligation(left, right, view)).verified

        repair = None
        with suppress(OutOfReachError):
            if right != 0:
                repair = find_repair(right, self.equation.residual, partial(holds, left), _REPAIRS)
            if repair is None and not is_variable(left):
                self.checker.work.begin_step()
                repair = find_repair(left, self.equation.residual, lambda edited: holds(edited, right), _REPAIRS)
                repair = replace(repair, is_on_left=True) if repair else None
        return repair


def may_rest_on_others(right: Expr, unknown: Expr, function: Expr) -> bool:
    """Whether the formula has another unknown outside its sums, and so may need its value: Σ r x² / N_k - μ_k²."""
    outside = right.xreplace(dict.fromkeys(atoms(right, Sum), Symbol("#")))
    alike = (use for use in uses_in(outside) if indices_of(use) == indices_of(unknown) and stem_of(use) not in "nNM")
    sizes = names_in(Tuple(*(last for total in atoms(function, Sum) for _, _, last in total.limits)))
    return any((estimated(name_of(use)) or name_of(use)) in names_in(function) - sizes for use in alike)


def _as_in(residual: Expr, side: Expr) -> Expr:
    """With the structure that each matrix has in the equation: Σ̂, once it is called Σ, is definite."""
    meant = {matrix.label: matrix for matrix in atoms(residual, Matrix)}
    return side.xreplace(
        {m: meant[m.label] for m in atoms(side, Matrix) if are_alike(m, meant.get(m.label, m)) and m.label in meant}
    )


def _flaw_in(checker: StepChecker, obligation: ProofObligation) -> Phrase | None:
    """Why a row that satisfies its equation still does not follow: y_k = t_k from Σ y_k = Σ t_k, or a negative rate."""
    (left, right, residual), context = obligation.sides, obligation.context
    if _has_a_free_index(Tuple(left, right)) and not _has_a_free_index(residual):
        return words("step.term_by_term")
    domain = context.domain_of(left) if is_variable(left) and is_number(left) else None
    for sign, end in ((Sign.LESS, domain.lower), (Sign.GREATER, domain.upper)) if domain else ():
        if end.is_number and end.is_finite and checker.work.judge(Claim(right, sign, end), context, False).verified:
            return words("step.outside_domain", name=spelt(left))
    return None


def _has_a_free_index(expr: Expr) -> bool:
    return any(index in free_variables(expr) for entry in atoms(expr, Indexed) for index in entry.indices)


def _names_in_the_row(obligation: ProofObligation) -> frozenset[str]:
    return obligation.variables[0] | obligation.variables[1]


def _is_balanced(obligation: ProofObligation) -> bool:
    """Whether a row has just the variables of its equation."""
    return _names_in_the_row(obligation) == obligation.variables[2]


def _cancels(obligation: ProofObligation, lost: frozenset[str], unknown: Expr | None) -> bool:
    """Whether the lost variables are only in factors that have nothing to do with the roots."""
    if not is_number(obligation.sides[2]):
        return _cancels_as_a_matrix(obligation, lost)
    try:
        factors = Mul.make_args(factored(tidy_sums(unfold(obligation.sides[2], obligation.context))))
    except OutOfReachError:
        return False
    kept = obligation.variables[2] - lost if unknown is None else {name_of(unknown)}
    vanishing = [factor for factor in factors if factor.has(Add) and names_in(factor) & kept]
    return not any(names_in(factor) & lost for factor in vanishing)


def _cancels_as_a_matrix(obligation: ProofObligation, lost: frozenset[str]) -> bool:
    """Numbers and square matrices can be divided out, as σ² and Σ⁻¹ are. Data cannot."""
    return all(m.shape[0] == m.shape[1] for m in obligation.free_matrices if name_of(m) in lost)
