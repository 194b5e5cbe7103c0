"""The independences that a model states by the shape of its graph, found by d-separation."""

from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import combinations, product

from msgspec import Struct
from sympy import Basic, Eq, Expr, Indexed, Product, Tuple

from derivations.logic.theorem import Theorem, assumed
from derivations.models.model import Model
from derivations.terms.assumption import Assumption, Independent, Origin
from derivations.terms.binding import RANGED, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Term
from derivations.terms.symbols import owner
from derivations.terms.variable import Variable

# A plate is split in two: its own index (True), and all its other indices together. So θ_jc gives four nodes.
Node = tuple[Expr, tuple[bool, ...]]
Graph = Mapping[Node, set[Node]]  # the parents of each node


def independence(
    model: Model,
    first: Collection[Basic],
    second: Collection[Basic],
    given: Collection[Basic] = (),
    new: Mapping[Expr, Expr] | None = None,
) -> Assumption:
    """The model's statement that the first variables are independent of the second, given the third.

    Variables are written as in a probability: θ, θ_jc, D or ỹ = c. ``new`` says which variable of the model each
    further draw repeats, so x̃ ⟂ D | θ is ``independence(model, [x̃], [D], [θ], new={x̃: x_n})``. Raises ``ValueError``
    if the graph does not show it.
    """
    graph = _Unrolled(model, given, new or {})
    if not _are_separated(graph.parents, *map(graph.nodes, (first, second, given))):
        raise ValueError(f"the model does not make {tuple(first)} independent of {tuple(second)} given {tuple(given)}")
    return Assumption(Independent(Tuple(*first), Tuple(*second), Tuple(*given)), Origin.STATED)


def over_plate(model: Model, entry: Term, context: Context) -> Theorem:
    """p(x | y) = Π_j p(x_j | y), if the graph makes each entry independent of the others. Else ``ValueError``."""
    (name,) = entry.subjects
    (plate,) = model.variable(name).plates
    graph = _Unrolled(model, entry.given, {})
    one, given = graph.nodes([name]), graph.nodes(entry.given)
    others = graph.nodes([owner(name)]) - one
    if Tuple(*entry.given).has(plate[0]) or not _are_separated(graph.parents, one, others, given):
        raise ValueError(f"the model does not make the entries of {owner(name)} independent given {entry.given}")
    claim = Claim(model.p(owner(name), given=entry.given), Sign.EQUAL, Product(entry, plate))
    return assumed(claim, Origin.STATED, context)


class _Unrolled(Struct, frozen=True, dict=True):
    """The graph with its plates split. Given ỹ = c, a mention of θ_{j,ỹ} is one of θ_jc alone."""

    model: Model
    given: Collection[Basic]
    new: Mapping[Expr, Expr]

    @cached_property
    def parents(self) -> Graph:
        model = self.model
        graph: dict[Node, set[Node]] = {(name, ()): set() for name in model.estimated}
        graph |= {node: self._parents_of(variable, node[1]) for variable in model.nodes for node in _entries(variable)}
        copies = {model.variable(old).name: (name, ()) for name, old in self.new.items()}
        for name, old in self.new.items():
            if (name, ()) in graph or name in model.context.variables:
                raise ValueError("a further draw needs a name of its own")
            wholes = ({copies[p]} if p in copies else _entries(model.variable(p)) for p in model.parents(old))
            graph[name, ()] = set().union(*wholes)
        return graph

    def nodes(self, names: Collection[Basic]) -> set[Node]:
        return {node for name in names for node in self._named(name.lhs if isinstance(name, Eq) else name)}

    def _named(self, name: Basic) -> set[Node]:
        for draw in self.new:
            if name in (draw, owner(draw)):
                return {(draw, ())}
        for variable in self.model.nodes:
            if name == self.model.draw(variable.name):
                return {(variable.name, (True,) * len(variable.plates))}
        wholes = (
            set(map(owner, self.model.observed))
            if name == self.model.data
            else {owner(name) if isinstance(name, Matrix) else name}
        )
        if not (found := {node for node in self.parents if owner(node[0]) in wholes}):
            raise ValueError(f"{name} is no random variable of the model")
        return found

    @cached_property
    def _fixed(self) -> dict[Basic, Basic]:
        """A value that is given for y_n says nothing of the other draws of y, so only those of symbols count."""
        return {each.lhs: each.rhs for each in self.given if isinstance(each, Eq) and each.lhs.is_Symbol}

    def _parents_of(self, child: Variable, sides: tuple[bool, ...]) -> set[Node]:
        side_of = dict(zip((index for index, *_ in child.plates), sides, strict=True))
        fixed = {name: value for name, value in self._fixed.items() if value not in side_of}
        mentions = substitute(self.model.mentions(child.name), fixed)
        side_of |= dict.fromkeys(fixed.values(), True)
        bound = {limits[0] for ranged in mentions.atoms(*RANGED) for limits in ranged.args[1:]}
        found: set[Node] = set()
        for parent in map(self.model.variable, self.model.parents(child.name)):
            uses = [entry.indices for entry in mentions.atoms(Indexed) if entry.base == owner(parent.name)]
            for indices in uses or [()]:
                own = {index for (index, *_), used in zip(parent.plates, indices, strict=False) if used == index}
                found |= _entries(parent, {index: side_of[index] for index in (own - bound) & side_of.keys()})
        return found


def _entries(variable: Variable, sides: Mapping[Expr, bool] | None = None) -> set[Node]:
    """The variable's nodes on these sides of some of its plates, and on both sides of the others."""
    choices = ([sides[index]] if sides and index in sides else [True, False] for index, *_ in variable.plates)
    return {(variable.name, choice) for choice in product(*choices)}


def _are_separated(graph: Graph, first: set[Node], second: set[Node], given: set[Node]) -> bool:
    """Whether the given nodes cut every path between the others, in the moral graph of all their ancestors."""
    ancestors = _reached(graph, first | second | given)
    neighbours: dict[Node, set[Node]] = {node: set() for node in ancestors}
    for node in ancestors:
        for one, other in combinations({node, *graph[node]} - given, 2):
            neighbours[one].add(other)
            neighbours[other].add(one)
    return second.isdisjoint(_reached(neighbours, first - given))


def _reached(edges: Graph, start: set[Node]) -> set[Node]:
    reached = set(start)
    while further := {other for node in reached for other in edges[node]} - reached:
        reached |= further
    return reached
