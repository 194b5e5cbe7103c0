"""A part that asks for the general formula of a conditional, an update, a factor or a grouped result."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from sympy import Eq, Expr, Indexed, Sum, Symbol, Tuple

from derivations.algebra.sums import unshadowed
from derivations.errors import InputError
from derivations.exams.key.formulas import formulas_answer
from derivations.exams.models.graph_requests import Request, Value, wanted_of
from derivations.exams.questions.question import Entry, Task
from derivations.families.family import Distribution
from derivations.inference.core.board import Board
from derivations.inference.structure.factors import free_arguments
from derivations.inference.structure.joint import with_ranges
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.notation import arrange
from derivations.phrases import Filling, Phrase, words
from derivations.teaching.pages.filling import fill, joined, said
from derivations.terms.binding import depends, free_variables
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import written_out
from derivations.terms.symbols import Name, name_of, owner
from derivations.terms.unfolding import unfold
from derivations.terms.written import plain
from render.document import Document, plain_text


def formula_task(
    request: Request, values: Sequence[Value], what: Filling, general: SymbolicSolution, solution: Document
) -> Task:
    model = general.model
    if not all(value.quantity.formula is not None and value.quantity.closed_form for value in values):
        raise InputError(words("exam_draw.no_formula", result=".".join(request.path)))
    free = _free_distributions(request, general)
    definitions = _definitions(request, general, free)
    asked = {name_of(unknown) for unknown in request.unknowns}
    hats = {head: unknown for head in definitions for unknown in model.unknowns if _is_estimate_of(head, unknown)}
    others = {hat: unknown for hat, unknown in hats.items() if name_of(unknown) not in asked}
    counts = {head: body for head, body in definitions.items() if isinstance(body, Sum) and _is_count(head, general)}
    # Any other name stands for a part of the answer, and is written out.
    inner = Context(definitions={head: body for head, body in definitions.items() if head not in {*counts, *others}})
    formulas = {fill(value.label(request, model)): _without(value.quantity.formula, inner) for value in values}
    used = Tuple(*formulas.values())
    others = {hat: unknown for hat, unknown in others.items() if depends(used, hat)}

    board = Board(with_ranges(model.context, model), ())
    for distribution in free:
        free_arguments(board, distribution)
    granted = {hat: unfold(definitions[hat], Context(definitions=definitions).freeing(*counts)) for hat in others}
    # Books write the plain name for the new value too.
    granted |= {unknown: hat for hat, unknown in others.items() if not depends(Tuple(used, *granted.values()), unknown)}
    context = board.context.defining(counts | granted)

    notes = joined(map(fill, [*wanted_of(request, model), *_notation(request, free, counts, others, used)]))
    answer = formulas_answer({plain_text(label): f for label, f in formulas.items()}, context, granted=granted)
    entries = tuple(Entry(label, fill(formula)) for label, formula in formulas.items())
    return Task(request.name, said("exam_ask.formula", what=what), solution, entries, answer, notes=notes)


def _free_distributions(request: Request, general: SymbolicSolution) -> list[Distribution]:
    """Those in whose arguments the answer is written: that of the E step, or the factors of the mean field."""
    if request.topic == "em":
        return [general.outcome("em").posterior]
    if request.topic not in ("mean_field", "elbo"):
        return []
    factors = general.outcome("mean_field").factors.items()
    return [
        each.distribution for unknown, each in factors if request.topic == "elbo" or unknown not in request.unknowns
    ]


def _definitions(request: Request, general: SymbolicSolution, free: Sequence[Distribution]) -> dict[Expr, Expr]:
    context = general.context(request.topic)
    if request.topic in ("gibbs", "mean_field"):
        context = general.outcome(request.topic).factors[request.unknowns[0]].context
    elif request.topic == "em":
        context = general.outcome("em").context
    elif request.topic.startswith("posterior"):
        for derived in general.outcome("posterior").values():
            context = context.joined(derived.factor.context)
    arguments = {owner(name) for distribution in free for name in distribution.arguments.values()}
    return {
        head: plain(written_out(body))
        for head, body in context.definitions.items()
        if isinstance(head, Symbol | Indexed | Matrix) and owner(head) not in arguments
    }


def _is_estimate_of(head: Expr, unknown: Expr) -> bool:
    name, own = Name.of(name_of(head)), Name.of(name_of(unknown))
    return "hat" in name.accents and replace(name, accents=own.accents) == own


def _is_count(head: Expr, general: SymbolicSolution) -> bool:
    """N_k is named after the size of its plate."""
    return Name.of(name_of(head)).stem in {str(size) for _, _, size in general.model.plates.values()}


def _without(formula: Expr, names: Context) -> Expr:
    return arrange(unshadowed(unfold(plain(formula), names))) if depends(formula, *names.definitions) else formula


def _notation(
    request: Request, free: Sequence[Distribution], counts: Mapping[Expr, Expr], hats: Mapping[Expr, Expr], used: Expr
) -> list[Phrase]:
    """What a student cannot know from the model."""
    names = free_variables(Tuple(used, *(body for head, body in counts.items() if depends(used, head))))
    densities = tuple(each.named for each in free if not names.isdisjoint(map(owner, each.arguments.values())))
    equations = tuple(Eq(head, body, evaluate=False) for head, body in counts.items() if owner(head) in names)
    key = "exam_graph.e_step" if request.topic == "em" else "exam_graph.factors"
    return [
        *([words(key, densities=densities)] if densities else []),
        *([words("exam_ask.notation", names=equations)] if equations else []),
        *(words(f"exam_graph.{request.topic}_hat", hat=hat, theta=unknown) for hat, unknown in hats.items()),
    ]
