"""A recognised kernel as a factor: a distribution with a name for each argument, and how to compute those."""

from collections.abc import Mapping

from sympy import Add, Basic, Eq, Expr, Indexed, Sum, Symbol

from derivations.algebra.rational import factored, shortest
from derivations.compute.plates.algorithms import Assign, Factor, Instruction, Normalise
from derivations.families.family import Distribution, Parameter, Rank
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.structure.joint import log_of
from derivations.logic.probability import same_density
from derivations.models.conditional import Weighing
from derivations.terms.binding import depends, substitute
from derivations.terms.matrices import Matrix, Structure, is_number, shape_of
from derivations.terms.nodes import written_out
from derivations.terms.symbols import Name, name_of, vector
from derivations.terms.written import plain


def with_names(analysis: Analysis, found: Distribution, accent: str) -> Distribution:
    """The family's member whose arguments are new names, after the prior's: a* for a, with the variable's indices."""
    assert found.family is not None
    variable, prior = analysis.model.variable(found.variate), analysis.model.distribution(found.variate)
    before = prior.arguments if isinstance(prior, Distribution) and prior.family is found.family else {}
    indices = tuple(limits[0] for limits in variable.plates)
    names = {}
    for parameter, spelling in zip(found.family.parameters, found.arguments, strict=True):
        if found.support.integer and found.family.parameters == (parameter,) and parameter.name == "p":
            # A responsibility. A sampler's has its accent, and so differs from that of mean field.
            wishes = [str(Name(stem, (accent,) if accent == "star" else ())) for stem in ("r", "gamma")]
        else:
            old = plain(before[spelling]) if spelling in before else None
            is_own = isinstance(old, Symbol | Indexed | Matrix) and not depends(old, *analysis.model.unknowns)
            letter = Name.of(
                name_of(old) if is_own else parameter.letter if spelling == parameter.name else spelling[0]
            )
            wishes = [str(Name(letter.stem, (accent,), "" if indices else letter.subscript.strip("0")))]
            wishes += [str(Name(letter.stem, (accent,), Name.of(name_of(found.variate)).stem))]
        label = vector(analysis.names.symbol(*wishes, purpose=f"{found.variate} {spelling} {wishes[0]}").name)
        own = (*indices, found.categories.index) if parameter.is_vector and found.categories else indices
        names[spelling] = _shaped(label[own] if own else label, parameter, found)
    return found.family(found.variate, names, found.categories)


def _shaped(label: Expr, parameter: Parameter, found: Distribution) -> Expr:
    if parameter.rank is Rank.NUMBER:
        return label if isinstance(label, Indexed) else Symbol(label.name)
    size = shape_of(found.variate)[0]
    return Matrix(label, size, 1) if parameter.rank is Rank.VECTOR else Matrix(label, size, size, Structure.DEFINITE)


def free_arguments(board: Board, named: Distribution) -> None:
    """From here on, the arguments take any values that the family allows."""
    assert named.family is not None
    names, leading = list(named.arguments.values()), named.family.leading(named.categories)
    pairs = list(zip(names, named.family.parameters, strict=True))
    domains = {name: p.domain if p.domain.integer else p.domain.interior for name, p in pairs if p.rank is Rank.NUMBER}
    conditions: list[Basic] = [
        need for need in (named.family.requires(*leading, *named.positional),) if need.is_Relational
    ]
    if named.categories:
        conditions += [Eq(Sum(name, named.categories.range), 1, evaluate=False) for name, p in pairs if p.sums_to_one]
    board.context = board.context.freeing(*names).within(domains)
    board.grant(*conditions)


def conclude(
    board: Board, found: Distribution, named: Distribution, helpers: Mapping[Expr, Expr], weighing: Weighing | None
) -> Factor:
    """Ends a chain of ∝ rows with the family."""
    proportional, values = board.theorem, _definitions(found, named)
    board.say(
        "factor.recognise" if weighing is None else "factor.normalise", family=named.family and named.family.title
    )
    for name, body in values.items():
        board.define(name, body, "board.definition")
    board.say("factor.so")
    board.resume(proportional)
    board.proportional(named.named, proportional.claim.variables, "square.same_kernel")
    board.recall(same_density(board.theorem, board.context))
    board.result({proportional.claim.left: named.named})
    instructions: list[Instruction] = [Assign(name, body) for name, body in helpers.items()]
    if weighing and named.categories:
        instructions.append(Normalise(named.arguments["p"], log_of(weighing.weight, board.context)))
    else:
        instructions += [Assign(name, plain(written_out(body))) for name, body in values.items()]
    return Factor(named, tuple(instructions), board.context)


def _definitions(found: Distribution, named: Distribution) -> dict[Expr, Expr]:
    """The spread first, so that a mean can be written with its name."""
    definitions: dict[Expr, Expr] = {}
    for spelling in sorted(found.arguments, key=lambda spelling: spelling == "mean"):
        value = found.arguments[spelling]
        definitions[named.arguments[spelling]] = _shortened(value, definitions) if spelling == "mean" else value
    return definitions


def _shortened(mean: Expr, definitions: Mapping[Expr, Expr]) -> Expr:
    """(Σ x_n/v + m/s) / (N/v + 1/s) is s* (Σ x_n/v + m/s)."""
    if not is_number(mean):
        return substitute(mean, {body: name for name, body in definitions.items()})
    forms = [mean]
    for name, body in definitions.items():
        forms += [
            Add(*Add.make_args(factored(mean / body**power).expand(deep=False))) * name**power for power in (1, -1)
        ]
    return shortest(*forms)
