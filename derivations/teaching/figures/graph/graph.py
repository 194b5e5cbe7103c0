"""What a plate diagram shows of a model."""

from enum import Enum, auto

from msgspec import Struct
from sympy import Expr

from derivations.models.model import Model
from derivations.terms.binding import depends
from derivations.terms.matrices import Matrix


class Kind(Enum):
    OBSERVED = auto()
    HIDDEN = auto()
    FIXED = auto()  # known, or estimated without a prior


class Node(Struct, frozen=True):
    name: Expr
    kind: Kind


class Plate(Struct, frozen=True):
    size: Expr
    members: frozenset[int]


class Graph(Struct, frozen=True):
    """Arrows and plates name the nodes by their positions. A plate comes after any that it encloses."""

    nodes: tuple[Node, ...]
    arrows: tuple[tuple[int, int], ...]
    plates: tuple[Plate, ...]


def graph_of(model: Model) -> Graph:
    sizes = {*model.dimensions, *(size for _, _, size in model.plates.values())}
    knowns = [known for known in model.knowns if known not in sizes]
    parents = {
        name: (*model.parents(name), *(known for known in knowns if depends(model.mentions(name), known)))
        for name in (variable.name for variable in model.nodes)
    }
    names = list(dict.fromkeys(name for child, own in parents.items() for name in (*own, child)))
    kinds = dict.fromkeys(parents, Kind.HIDDEN) | dict.fromkeys(model.observed, Kind.OBSERVED)
    nodes = (
        Node(name if isinstance(name, Matrix) else model.draw(name), kinds.get(name, Kind.FIXED)) for name in names
    )
    arrows = ((names.index(parent), names.index(child)) for child, own in parents.items() for parent in own)
    plates = (
        Plate(limits[2], frozenset(n for n, name in enumerate(names) if limits in model.variable(name).plates))
        for limits in model.plates.values()
    )
    filled = sorted((plate for plate in plates if plate.members), key=lambda plate: len(plate.members))
    return Graph(tuple(nodes), tuple(arrows), tuple(filled))
