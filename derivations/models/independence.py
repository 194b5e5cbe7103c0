"""The independences that a model states by the shape of its graph, found by d-separation."""

from collections.abc import Collection, Iterable, Mapping
from itertools import combinations

from sympy import Basic, Eq, Expr, Indexed, Tuple

from derivations.models.model import Model
from derivations.terms.assumption import Assumption, Independent, Origin
from derivations.terms.symbols import owner

Graph = Mapping[Basic, set[Basic]]  # the parents of each node


def independence(
    model: Model,
    first: Collection[Basic],
    second: Collection[Basic],
    given: Collection[Basic] = (),
    new: Mapping[Expr, Expr] | None = None,
) -> Assumption:
    """The model's statement that the first variables are independent of the second, given the third.

    Variables are written as in a probability: θ, D or ỹ = c. ``new`` says which variable of the model each further
    draw repeats, so x̃ ⟂ D | θ is ``independence(model, [x̃], [D], [θ], new={x̃: x_n})``. Raises ``ValueError`` if the
    graph does not show it.
    """
    graph = _graph(model, new or {})
    if any(isinstance(_variable(condition), Indexed) for condition in given):
        raise ValueError("a condition must be on all the entries of a variable")
    sides = [{node for name in names for node in _nodes(name, model, graph)} for names in (first, second, given)]
    if not _are_separated(graph, *sides):
        raise ValueError(f"the model does not make {tuple(first)} independent of {tuple(second)} given {tuple(given)}")
    return Assumption(Independent(Tuple(*first), Tuple(*second), Tuple(*given)), Origin.STATED)


def _graph(model: Model, new: Mapping[Expr, Expr]) -> Graph:
    graph: dict[Basic, set[Basic]] = {owner(name): set() for name in model.estimated}
    graph |= {owner(variable.name): set(map(owner, model.parents(variable.name))) for variable in model.nodes}
    copies = {owner(old): owner(name) for name, old in new.items()}
    if not graph.keys().isdisjoint(map(owner, new)):
        raise ValueError("a further draw needs a name of its own")
    drawn = {owner(name): {copies.get(parent, parent) for parent in graph[owner(old)]} for name, old in new.items()}
    return graph | drawn


def _variable(name: Basic) -> Basic:
    return name.lhs if isinstance(name, Eq) else name


def _nodes(name: Basic, model: Model, graph: Graph) -> Iterable[Basic]:
    if name == model.data:
        return map(owner, model.observed)
    if (node := owner(_variable(name))) not in graph:
        raise ValueError(f"{name} is no random variable of the model")
    return [node]


def _are_separated(graph: Graph, first: set[Basic], second: set[Basic], given: set[Basic]) -> bool:
    """Whether the given nodes cut every path between the others, in the moral graph of all their ancestors."""
    ancestors = _reached(graph, first | second | given)
    neighbours: dict[Basic, set[Basic]] = {node: set() for node in ancestors}
    for node in ancestors:
        for one, other in combinations({node, *graph[node]} - given, 2):
            neighbours[one].add(other)
            neighbours[other].add(one)
    return second.isdisjoint(_reached(neighbours, first - given))


def _reached(edges: Graph, start: set[Basic]) -> set[Basic]:
    reached = set(start)
    while further := {other for node in reached for other in edges[node]} - reached:
        reached |= further
    return reached
