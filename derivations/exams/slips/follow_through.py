"""The rows after a slip, as a writer who has not noticed it would go on. The judge confirms each of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace
from sympy import Basic, Expr

from derivations.exams.slips.chains import (
    chains_of,
    is_definition,
    is_equality,
    is_equation,
    is_given,
    is_name,
    mentioned,
    rests_on,
    slope_solved,
)
from derivations.exams.slips.edits import Editor
from derivations.exams.slips.redoing import numerator, only_root, redone
from derivations.notation import arrange, text
from derivations.phrases import Phrase
from derivations.proof.derivation import Step
from derivations.proof.judge import given, judge
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import Partial
from derivations.terms.symbols import key_of
from derivations.terms.written import Minus, Terms, plain


class FollowThrough:
    """Carries one slip forward. A row that cannot be made to follow is left out, with all that rests on it."""

    def __init__(self, rows: Sequence[Step], kind: Phrase, editor: Editor) -> None:
        self.rows, self.kind, self.editor = rows, kind, editor
        self.heads = [chain[0].claim.left for chain in chains_of(rows) for _ in chain]
        self.written: dict[int, Step] = {}
        self.values: dict[Expr, Expr] = {}  # of the names and derivatives that the slip has changed
        self.changed: dict[Expr, Expr] = {}  # each right side that has changed, and what it has become
        self.lost: set[Basic] = set()  # names that no printed row accounts for
        self.conclusions: set[Basic] = set()  # results that are no longer what later arguments assume
        self.unwritten: list[Expr] = []  # right sides that would give the slip away
        self.equations: dict[int, Expr] = {}  # by the place of the row that solves them

    def after(self, start: int, slipped: Step) -> list[Step]:
        """The rows that follow once ``slipped`` stands at ``start``, each changed as far as it must be."""
        self.written = dict(enumerate(self.rows[:start]))
        self._keep(start, slipped)
        if self._is_equation(start):
            self.equations[start + 1] = Terms(slipped.claim.left, Minus(slipped.claim.right))
        for place in range(start + 1, len(self.rows)):
            if row := self._rewritten(place):
                self._keep(place, row)
            else:
                self._leave_out(place, start)
        return [row for place, row in sorted(self.written.items()) if place > start]

    def _keep(self, place: int, row: Step) -> None:
        self.written[place] = row
        old, new = self.rows[place].claim.right, row.claim.right
        if old != new and old.args and not is_name(old):
            self.changed[old] = new
        head = self.heads[place]
        is_exact = all(r.claim.sign is Sign.EQUAL for r in chains_of(self.rows[: place + 1])[-1])
        if is_exact and (old != new or head in self.values) and (is_name(head) or isinstance(head, Partial)):
            self.values[head] = new
            if is_name(head) and not is_given(row):
                self.conclusions.add(key_of(head))

    def _leave_out(self, place: int, start: int) -> None:
        row, head = self.rows[place], self.heads[place]
        if row.claim.right.args and not is_name(row.claim.right):
            self.unwritten.append(row.claim.right)
        if is_name(head) and head not in self.values:
            self.lost.add(key_of(head))
        if row.claim.solves:
            self.conclusions.add(key_of(head))
        if self._restates(row.claim.left) and not row.continues:
            # The definitions made for this row were read off the correct formula.
            made = {key_of(r.claim.left) for r in self.rows[start:place] if is_definition(r)} & mentioned(row)
            self.lost |= made
            self.written = {p: r for p, r in self.written.items() if p <= start or not made & rests_on(r, r.context)}

    def _rewritten(self, place: int) -> Step | None:
        row = self.rows[place]
        if row.continues:
            above = self.written.get(place - 1)
            return above and self._continued(row, above.claim.right)
        if self.lost & (rests_on(row, row.context) - ({key_of(row.claim.left)} if row.claim.solves else set())):
            return None
        if row.claim.solves:
            is_unexplained = self._is_equation(place - 1) and place - 1 not in self.written
            return None if is_unexplained else self._solution(place)
        if self._is_equation(place):
            return self._equation(place)
        if is_definition(row):
            return self._definition(place)
        if is_given(row) and self.conclusions - rests_on(row, row.context):
            return None  # A Lagrangian, say, is built from an earlier result without naming it.
        return self._opening(row)

    def _continued(self, row: Step, left: Expr) -> Step | None:
        if is_given(row):
            return replace(row, context=self._context(row)) if left == row.claim.left else None
        rights = self._versions(row.claim.right, redone(row, left, self._context(row)))
        claims = (replace(row.claim, left=left, right=right) for right in rights if text(right) != text(left))
        return self._first_confirmed(row, claims if is_equality(row) else [replace(row.claim, left=left)])

    def _opening(self, row: Step) -> Step | None:
        """The first row of a chain, with each formula that it repeats as that was last written."""
        left, right = (side.xreplace(self.changed) for side in (row.claim.left, row.claim.right))
        unchanged = [side for side in (left, right) if side in (row.claim.left, row.claim.right)]
        if any(map(self._restates, unchanged)) or any(_contains(right, formula) for formula in self.unwritten):
            return None
        if is_given(row) or (is_name(left) and right != row.claim.right):
            # A theorem that is applied to a formula holds as well of the changed one.
            if left in self.values:
                return None
            claim = replace(row.claim, left=left, right=right)
            return replace(row, claim=claim, judgement=given(), context=self._context(row))
        rights = self._versions(right, redone(row, left, self._context(row))) if left == row.claim.left else [right]
        step = self._first_confirmed(row, (replace(row.claim, left=left, right=version) for version in rights))
        # One reader differentiates the function again and another its derivative as written. Both must agree.
        meant = self._through_slopes(left)
        return (
            step if step and (meant == left or judge(replace(step.claim, left=meant), step.context).verified) else None
        )

    def _through_slopes(self, side: Expr) -> Expr:
        """The side with each derivative as it was written. A second derivative is that of the first."""
        slopes = {slope: self.values[slope] for slope in side.atoms(Partial) if slope in self.values}
        for second in side.atoms(Partial) - set(slopes):
            if len(second.args) > 2 and (first := Partial(*second.args[:-1])) in self.values:
                slopes[second] = Partial(self.values[first], second.args[-1])
        return side.xreplace(slopes)

    def _solution(self, place: int) -> Step | None:
        row = self.rows[place]
        zero = self.equations.get(place, self._slope(place))
        if zero is None:
            return None
        rights = self._versions(row.claim.right, only_root(row, zero))
        return self._first_confirmed(row, (replace(row.claim, right=right, solves=(zero,)) for right in rights))

    def _slope(self, place: int) -> Expr | None:
        """The written derivative whose root the row states, in the row's own unknown."""
        slope = slope_solved(self.rows, place)
        forms = [row.claim.right for p, row in self.written.items() if self.heads[p] == slope and is_equality(row)]
        return substitute(forms[-1], {slope.args[1]: self.rows[place].claim.left}) if slope and forms else None

    def _equation(self, place: int) -> Step | None:
        """An equation holds if it does at the root of the written derivative."""
        row, solution = self.rows[place], self._solution(place + 1)
        if solution is None:
            return None
        lefts = self._versions(row.claim.left, numerator(row, solution.claim.solves[0], solution.claim.left))
        claims = (replace(row.claim, left=left) for left in lefts)
        return self._first_confirmed(
            row, claims, _mistaking(self._context(row), {solution.claim.left: solution.claim.right})
        )

    def _definition(self, place: int) -> Step:
        """A name that is read off a changed formula is defined so that the row which brings it in still holds."""
        row = self.rows[place]
        name, body = row.claim.left, row.claim.right
        uses = (r for r in self.rows[place:] if not r.continues and r.claim.left in self.changed)
        if (use := next(uses, None)) and key_of(name) in mentioned(use):
            claim, context = replace(use.claim, left=self.changed[use.claim.left]), self._context(use)
            bodies = self._versions(body, (plain(body) + shift for shift in (1, -1, 2)))
            body = next((b for b in bodies if judge(claim, _mistaking(context, {name: b})).verified), body)
        return replace(row, claim=replace(row.claim, right=body), context=self._context(row))

    def _versions(self, formula: Expr, worked: Iterable[Expr]) -> Iterator[Expr]:
        """The formula, and then what the slip may have made of it, the likeliest first."""
        yield formula
        edits = list(self.editor.edits(formula))
        repeats = [edited for edited, kind in edits if kind == self.kind]
        yield from repeats
        yield from (edited for edited, kind in edits if kind != self.kind)
        yield from (arrange(version, self.editor.focus) for version in worked)
        yield from (twice for edited in repeats[:2] for twice, _ in self.editor.edits(edited))

    def _first_confirmed(self, row: Step, claims: Iterable[Claim], context: Context | None = None) -> Step | None:
        context = context or self._context(row)
        for claim in claims:
            judgement = row.judgement if (claim, context) == (row.claim, row.context) else judge(claim, context)
            if judgement.verified:
                return replace(row, claim=claim, judgement=judgement, context=context)
        return None

    def _context(self, row: Step) -> Context:
        heads = {name: row.context.head_of(name) for name in self.values if is_name(name)}
        return _mistaking(row.context, {name: self.values[name] for name, head in heads.items() if head is not None})

    def _restates(self, side: Expr) -> bool:
        return any(_contains(side, formula) for formula in (*self.changed, *self.unwritten))

    def _is_equation(self, place: int) -> bool:
        return 0 <= place < len(self.rows) - 1 and is_equation(self.rows[place], self.rows[place + 1])


def _contains(side: Expr, formula: Expr) -> bool:
    return bool(side.has(formula) or plain(side).has(plain(formula)))


def _mistaking(context: Context, values: Mapping[Expr, Expr]) -> Context:
    """The context of someone who takes the names to have these values, whatever they really stand for."""
    return replace(context, definitions={**context.definitions, **values})
