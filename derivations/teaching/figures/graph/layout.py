"""A cell of a grid for each node, found by a beam search that adds one node at a time.

A layout is ruled out if an arrow touches a third node, if a plate covers a node that it does not hold, or if two plates
meet without a node in common. Of the rest, the best has short arrows that run downwards or sideways and do not cross.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from heapq import nsmallest
from itertools import combinations, product
from math import hypot, inf
from typing import NamedTuple

from derivations.errors import InputError
from derivations.phrases import words
from derivations.teaching.figures.graph.graph import Graph, Kind

Cell = tuple[int, int]  # the column, and the row counted downwards
Point = tuple[float, float]
Cells = Mapping[int, Cell]

MOST_NODES = 40
_BEAMS = (60, 400)  # the wider is tried only if the narrower meets a dead end
_REACH = 3  # cells from a neighbour
_CLEARANCE = 0.44  # which just lets a knight's move pass between two nodes
# Costs, in cells of an arrow's length.
_CROSSING, _THROUGH_A_PLATE, _UPWARDS, _SLANT, _PLATE_CELL, _ROW, _COLUMN = 4, 2, 2.5, 0.15, 0.35, 0.3, 0.1
_OUT_OF_ORDER = 0.002  # for two names that read backwards, which only breaks ties
_SIDEWAYS = {Kind.FIXED: 0.1, Kind.HIDDEN: 0.45, Kind.OBSERVED: 0.45}


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def is_cut_by(self, start: Point, end: Point) -> bool:
        diagonals = (
            ((self.left, self.top), (self.right, self.bottom)),
            ((self.left, self.bottom), (self.right, self.top)),
        )
        return self.holds(start) or self.holds(end) or any(cross(start, end, *each) for each in diagonals)


def box_around(points: list[Cell]) -> Box:
    columns, rows = zip(*points, strict=True)
    return Box(min(columns), min(rows), max(columns), max(rows))


def distance(point: Point, start: Point, end: Point) -> float:
    """From the point to the segment."""
    x, y, across, down = point[0] - start[0], point[1] - start[1], end[0] - start[0], end[1] - start[1]
    share = min(max((x * across + y * down) / (across**2 + down**2), 0), 1)
    return hypot(x - share * across, y - share * down)


def cross(a: Point, b: Point, c: Point, d: Point) -> bool:
    """Whether the segments ab and cd cross between their ends."""

    def side(start: Point, end: Point, point: Point) -> float:
        return (end[0] - start[0]) * (point[1] - start[1]) - (end[1] - start[1]) * (point[0] - start[0])

    return side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0


def lay_out(graph: Graph) -> list[Cell]:
    if len(graph.nodes) > MOST_NODES:
        raise InputError(words("diagram_error.large", count=len(graph.nodes), most=MOST_NODES))
    for width in _BEAMS:
        beam: list[tuple[float, Cells]] = [(0, {})]
        for node in _in_order(graph):
            beam = nsmallest(width, _extended(graph, beam, node), key=lambda scored: round(scored[0], 6))
            beam = [(cost - _cost_of_room(graph, cells), cells) for cost, cells in beam]
        if beam:
            return [beam[0][1][node] for node in range(len(graph.nodes))]
    raise InputError(words("diagram_error.tangled"))


def _in_order(graph: Graph) -> list[int]:
    """From the data outwards, with the least free first: the members of plates, and the well connected."""

    def urgency(node: int) -> tuple[int, ...]:
        neighbours = _neighbours(graph, node)
        is_joined, in_a_plate = not neighbours.isdisjoint(order), any(node in plate.members for plate in graph.plates)
        return is_joined, in_a_plate, not order and graph.nodes[node].kind is Kind.OBSERVED, len(neighbours)

    order: list[int] = []
    while rest := [node for node in range(len(graph.nodes)) if node not in order]:
        order.append(max(rest, key=urgency))
    return order


def _neighbours(graph: Graph, node: int) -> set[int]:
    return {end for arrow in graph.arrows if node in arrow for end in arrow} - {node}


def _extended(graph: Graph, beam: list[tuple[float, Cells]], node: int) -> Iterator[tuple[float, Cells]]:
    neighbours = _neighbours(graph, node)
    for cost, cells in beam:
        lines = [(cells[start], cells[end]) for start, end in graph.arrows if start in cells and end in cells]
        closed = {*cells.values(), *(cell for line in lines for cell in _touched(*line))}
        near = [cell for other, cell in cells.items() if other in neighbours] or list(cells.values())
        for cell in _cells_around(near) if near else [(0, 0)]:
            if cell not in closed:
                placed = {**cells, node: cell}
                added = _cost_of_arrows(graph, placed, node, lines)
                if added < inf and (room := _cost_of_room(graph, placed)) < inf:
                    backwards = sum((node - other) * (cell[0] - at[0]) < 0 for other, at in cells.items())
                    yield cost + added + room + _OUT_OF_ORDER * backwards, placed


def _cells_around(cells: list[Cell]) -> Iterator[Cell]:
    left, top, right, bottom = map(int, box_around(cells).grown(_REACH))
    return product(range(left, right + 1), range(top, bottom + 1))


@lru_cache(maxsize=1 << 14)
def _touched(start: Cell, end: Cell) -> frozenset[Cell]:
    """The other cells whose nodes an arrow would graze."""
    left, top, right, bottom = map(int, box_around([start, end]))
    between = product(range(left, right + 1), range(top, bottom + 1))
    return frozenset(cell for cell in between if distance(cell, start, end) < _CLEARANCE) - {start, end}


def _cost_of_arrows(graph: Graph, cells: Cells, node: int, earlier: list[tuple[Cell, Cell]]) -> float:
    """Of those at the new node."""
    cost = 0.0
    for parent, child in graph.arrows:
        if node in (parent, child) and parent in cells and child in cells:
            start, end = cells[parent], cells[child]
            if not _touched(start, end).isdisjoint(cells.values()):
                return inf
            across, down = end[0] - start[0], end[1] - start[1]
            cost += hypot(across, down) + _SLANT * bool(across and down) + _UPWARDS * (down < 0)
            cost += _SIDEWAYS[graph.nodes[parent].kind] * (down == 0)
            cost += _CROSSING * sum(cross(start, end, *line) for line in earlier)
    return cost


def _cost_of_room(graph: Graph, cells: Cells) -> float:
    """Of the plates and the whole, which may grow with any node."""
    boxes = {
        plate: box_around(inside)
        for plate in graph.plates
        if (inside := [cells[member] for member in plate.members if member in cells])
    }
    if any(boxes[a].meets(boxes[b]) for a, b in combinations(boxes, 2) if a.members.isdisjoint(b.members)):
        return inf
    whole = box_around(list(cells.values()))
    cost = _COLUMN * (whole.right - whole.left) + _ROW * (whole.bottom - whole.top)
    for plate, box in boxes.items():
        outside = {node: cell for node, cell in cells.items() if node not in plate.members}
        if any(map(box.holds, outside.values())):
            return inf
        cost += _PLATE_CELL * (box.right - box.left + 1) * (box.bottom - box.top + 1)
        strangers = ((outside[a], outside[b]) for a, b in graph.arrows if a in outside and b in outside)
        cost += _THROUGH_A_PLATE * sum(_cuts(box, *line) for line in strangers)
    return cost


@lru_cache(maxsize=1 << 14)
def _cuts(box: Box, start: Cell, end: Cell) -> bool:
    return box.grown(0.51).is_cut_by(start, end)
