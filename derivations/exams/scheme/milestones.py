"""The few steps of a derivation that carry marks, each as a judged statement that reads alone."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace
from sympy import Basic, Ge, Indexed, Symbol
from sympy.core.function import AppliedUndef

from derivations.compute.digits import is_readable
from derivations.exams.questions.givens import blocks_of
from derivations.exams.questions.question import Milestone
from derivations.exams.slips.chains import Chain, chains_of, is_definition, is_equality, is_given, mentioned
from derivations.models.model import Model
from derivations.phrases import Phrase, wording, words
from derivations.proof.derivation import Display, Part, Step, Table
from derivations.proof.judge import judge
from derivations.teaching.pages.filling import formula, joined, said
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Density, Partial, Term
from derivations.terms.symbols import key_of, owner
from derivations.terms.written import plain
from render.document import Block, Math, Paragraph

Section = tuple[str, Sequence[Part]]  # a topic, and those of its parts that one part of a question has to work out

_MOST_STEPS = 4  # before the answer
_MOST_NUMBERS = 8
_MOST_ROWS = 6  # of a table of numbers
_LONGEST_FRACTION = 13  # characters
_BY_A_KERNEL = ("posterior", "gibbs", "mean_field", "em")
_MAXIMA = ("mle", "map")
_NAMED_STAGES = ("likelihood", "posterior")


class Milestones:
    """Chooses the steps for the parts of one question in turn, and defines each name where it is first used.

    ``definitions`` are the parts in which to look for those.
    """

    def __init__(self, definitions: Iterable[Part], model: Model) -> None:
        chains = (chain for chain in _chains(definitions) if _is_a_name(chain[0].claim.left) and is_equality(chain[0]))
        chains = (chain for chain in chains if is_given(chain[0]) or isinstance(chain[0].claim.left, AppliedUndef))
        self._undefined = {key_of(chain[0].claim.left): chain for chain in reversed(list(chains))}
        self._given = (*model.context.conditions, *(Ge(size, 1) for *_, size in model.samples))

    def __call__(self, sections: Sequence[Section], asks_for_formula: bool = False) -> tuple[Milestone, ...]:
        """Of the last section its turning points, and of those that it builds on their results."""
        found = [
            step
            for place, (topic, parts) in enumerate(sections, 1)
            for step in _steps_of(topic, parts, is_asked=place == len(sections))
        ]
        if asks_for_formula and found and found[-1][0] == "formula":
            found.pop()  # it is the answer
        while found[_MOST_STEPS:]:
            # What a program can recognise in a student's working is the last to go.
            found.remove(next((step for step in found if step[0] == "working"), found[0]))
        return tuple(Milestone(stage, blocks_of([Display(tuple(self._explained(rows)))])) for stage, rows in found)

    def _explained(self, rows: Iterable[Step]) -> Iterator[Step]:
        for row in rows:
            defining = self._undefined.pop(key_of(row.claim.left), None)
            if defining and is_definition(defining[0]) and isinstance(row.claim.left, AppliedUndef):
                row = replace(row, reason=defining[0].reason)
            used = mentioned(row)
            for name in [name for name in reversed(self._undefined) if name in used]:
                if (chain := self._undefined.pop(name, None)) is not None:
                    yield from self._explained([chain[0] if is_definition(chain[0]) else _summary(chain)])
            yield self._with_conditions(row)

    def _with_conditions(self, row: Step) -> Step:
        """The derivation stated them in its words, which are not here."""
        names = [name for name in mentioned(row) if isinstance(name, Symbol) or name == owner(name)]
        supposed = (each for each in row.context.conditions if each not in self._given)
        conditions = tuple(each for each in supposed if not each.is_Equality and depends(each, *names))
        conditions = tuple({formula(each).text: each for each in conditions}.values())
        if is_given(row) or not conditions or row.claim.right.is_Piecewise:
            return row
        return replace(row, reason=words("exam_scheme.provided", reason=row.reason, conditions=conditions))


def in_numbers(parts: Sequence[Part]) -> list[Block]:
    """The values on the way to an answer: its short tables, and a sentence with what each chain comes to."""
    tables = [part for part in parts if isinstance(part, Table) and len(part.rows) <= _MOST_ROWS]
    values = [
        (_value(chain),) for chain in _chains(parts) if is_equality(chain[0]) or chain[0].claim.sign is Sign.ABOUT
    ]
    if not (values or tables):
        return []
    listed = joined(values[-_MOST_NUMBERS:], wording("exam_key.separator"))
    return [Paragraph(joined([said("exam_key.numbers"), listed])), *blocks_of(tables)]


def _value(chain: Chain) -> Math:
    numbers = [row for row in chain if row.claim.sign is Sign.EQUAL and plain(row.claim.right).is_Rational]
    last = numbers[-1] if numbers and is_readable(plain(numbers[-1].claim.right), _LONGEST_FRACTION) else chain[-1]
    is_exact = all(row.claim.sign is Sign.EQUAL for row in chain[: chain.index(last) + 1])
    sign, latex = ("=", "=") if is_exact else ("≈", r"\approx")
    left, right = formula(chain[0].claim.left), formula(last.claim.right)
    return Math(f"{left.latex} {latex} {right.latex}", f"{left.text} {sign} {right.text}", left.width + right.width + 1)


def _steps_of(topic: str, parts: Sequence[Part], is_asked: bool) -> Iterator[tuple[str, list[Step]]]:
    chains = [chain for chain in _chains(parts) if is_equality(chain[0])]
    boxes = [part.steps for part in parts if isinstance(part, Display) and part.is_result]
    stage = topic if topic in _NAMED_STAGES and not is_asked else "formula" if is_asked else "working"
    results = [replace(row, reason=_reason(stage, topic)) for box in boxes for row in _joined_up(box)]
    kernels = [_summary(chain, "kernel") for chain in chains if _is_a_kernel(chain)]
    if topic == "posterior":
        # The numbers of a variant are given under the names of the posterior's parameters.
        results[:0] = [chain[0] for chain in chains if is_definition(chain[0])]
    if topic == "posterior" and not is_asked:
        yield from [(stage, kernels[:1] + results)] if kernels or results else []
        return
    if is_asked:
        opening = kernels[-1:] if topic in _BY_A_KERNEL else []
        # Of two results, a distribution is the first, as the E step is before the M step.
        if topic != "posterior" and boxes[1:] and results[0].claim.right.has(Density):
            opening.append(replace(results.pop(0), reason=words("exam_scheme.result")))
        if opening:
            yield "posterior" if topic == "posterior" else "working", opening
        yield from _turning_points(topic, chains, is_by_itself=not (results or opening or topic in _MAXIMA))
    if results:
        yield stage, results


def _turning_points(topic: str, chains: Sequence[Chain], is_by_itself: bool) -> Iterator[tuple[str, list[Step]]]:
    """The function that is maximised with its derivatives, or else the integral or the definitions that are used."""
    slopes = [chain for chain in chains if isinstance(chain[0].claim.left, Partial)]
    order = min((len(chain[0].claim.left.args) for chain in slopes), default=0)
    slopes = [chain for chain in slopes if len(chain[0].claim.left.args) == order]
    functions = {chain[0].claim.left.args[0] for chain in slopes}
    if objectives := [c for c in chains if c[0].claim.left in functions and isinstance(c[0].claim.left, AppliedUndef)]:
        yield "log_likelihood" if topic == "mle" else "working", [_summary(objectives[0])]
    if slopes and not is_by_itself:
        first = {chain[0].claim.left: chain for chain in reversed(slopes)}
        rows = [_summary(chain[:1], "derivative") for chain in reversed(first.values())]
        yield "derivative" if topic in _MAXIMA else "working", rows
    elif is_by_itself:
        named = [chain for chain in chains if _is_a_name(chain[0].claim.left) or isinstance(chain[0].claim.left, Term)]
        yield from (("working", [_summary(chain)]) for chain in named[-3:])


def _is_a_kernel(chain: Chain) -> bool:
    return isinstance(chain[0].claim.left, Term) and any(row.claim.sign is Sign.PROPORTIONAL for row in chain[1:])


def _joined_up(box: Sequence[Step]) -> Iterator[Step]:
    return (_summary(chain) for chain in chains_of((replace(box[0], continues=False), *box[1:])))


def _summary(chain: Chain, reason: str | None = None) -> Step:
    """The head of a chain and what it comes to, judged afresh. If the judge cannot confirm that, its first row."""
    first, last = chain[0], [row for row in chain if is_equality(row)][-1]
    why = words(f"exam_scheme.{reason}") if reason else first.reason
    if last is not first and all(map(is_equality, chain[: chain.index(last)])):
        variables = next((row.claim.variables for row in chain if row.claim.variables), ())
        claim = Claim(first.claim.left, Sign.PROPORTIONAL if variables else Sign.EQUAL, last.claim.right, variables)
        # Only a theorem says what a term such as p(θ | D) is, so the judge may start from the side that it gave.
        for left in (claim.left, first.claim.right) if is_given(first) else (claim.left,):
            if (judgement := judge(replace(claim, left=left), last.context)).verified:
                return Step(claim, why, judgement, last.context)
        return first
    return replace(first, reason=why)


def _reason(stage: str, topic: str) -> Phrase:
    return words(f"exam_scheme.{topic if topic in _NAMED_STAGES else 'formula' if stage == 'formula' else 'result'}")


def _chains(parts: Iterable[Part]) -> list[Chain]:
    rows = [row for part in parts if isinstance(part, Display) and not part.is_result for row in part.steps]
    return chains_of([replace(rows[0], continues=False), *rows[1:]]) if rows else []


def _is_a_name(side: Basic) -> bool:
    return isinstance(side, Symbol | Indexed | Matrix | AppliedUndef)
