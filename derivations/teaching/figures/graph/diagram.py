"""A plate diagram with its measurements, and its drawing. The unit is the least distance between two nodes."""

from collections.abc import Sequence
from itertools import accumulate
from math import hypot
from typing import TYPE_CHECKING

from msgspec import Struct
from sympy import Expr

from derivations import notation
from derivations.teaching.figures.graph.graph import Graph, Kind, Node
from derivations.teaching.figures.graph.layout import Box, Cell, Point, box_around, lay_out

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INCHES = 0.8  # to the unit, unless the page is too small for that
_TALLEST = 7.0  # inches
_EM = 0.225  # of a node's name
_SMALL = 0.82  # a plate's label, beside a node's name
_RADIUS = 0.26
_ROUND = 0.3  # the half width up to which a node needs no more room than a circle
_MARGIN = 0.17  # between a node and the edge of its plate
_LABEL_ROOM = 0.26  # below a node or an inner plate, in which a plate's label fits
_GAP = 0.13  # between the edges of two plates
_FAR = 100.0
_INK, _SHADE = "#1A1A1A", "#C5D5E4"


class Shape(Struct, frozen=True):
    """A node as an ellipse, which is a circle unless the name is long. A bare symbol has one too, unseen."""

    node: Node
    centre: Point
    width: float  # from the centre, as is the height
    height: float

    @property
    def box(self) -> Box:
        x, y = self.centre
        return Box(x - self.width, y - self.height, x + self.width, y + self.height)

    def edge_towards(self, point: Point) -> Point:
        (x, y), across, down = self.centre, point[0] - self.centre[0], point[1] - self.centre[1]
        share = 1 / hypot(across / self.width, down / self.height)
        return x + share * across, y + share * down


class Frame(Struct, frozen=True):
    """A plate, and the place of its label."""

    box: Box
    size: Expr
    label: Box


class Diagram(Struct, frozen=True):
    shapes: tuple[Shape, ...]
    arrows: tuple[tuple[Point, Point], ...]
    frames: tuple[Frame, ...]
    width: float  # of the sheet, in inches

    @property
    def extent(self) -> Box:
        return _union([shape.box for shape in self.shapes] + [frame.box for frame in self.frames]).grown(_GAP)

    @property
    def scale(self) -> float:
        """In inches to the unit."""
        extent = self.extent
        return min(_INCHES, self.width / (extent.right - extent.left), _TALLEST / (extent.bottom - extent.top))

    @property
    def height(self) -> float:
        return self.scale * (self.extent.bottom - self.extent.top)

    def draw(self, sheet: "Figure") -> None:
        from matplotlib.patches import Ellipse, FancyArrowPatch, FancyBboxPatch

        sheet.set_layout_engine("none")
        axes, extent, points = sheet.add_axes((0, 0, 1, 1)), self.extent, 72 * self.scale
        middle, half = _centre(extent)[0], self.width / self.scale / 2
        axes.set(xlim=(middle - half, middle + half), ylim=(extent.bottom, extent.top))
        axes.set_axis_off()

        def write(name: Expr, place: Point, em: float) -> None:
            baseline = place[1] + 0.22 * em  # which centres a small letter, whatever hangs from it
            axes.text(place[0], baseline, f"${notation.latex(name)}$", size=em * points, ha="center", parse_math=True)

        for frame in self.frames:
            left, top, right, bottom = frame.box
            style = {"boxstyle": "round,pad=0,rounding_size=0.09", "fill": False, "color": "#555555", "linewidth": 0.8}
            axes.add_patch(FancyBboxPatch((left, top), right - left, bottom - top, **style))  # type: ignore[arg-type]
            write(frame.size, (_centre(frame.label)[0], frame.label.bottom - 0.3 * _SMALL * _EM), _SMALL * _EM)
        for start, end in self.arrows:
            head = {"arrowstyle": "-|>,head_length=0.5,head_width=0.19", "mutation_scale": 0.21 * points}
            axes.add_patch(FancyArrowPatch(start, end, shrinkA=0, shrinkB=0.5, color=_INK, linewidth=0.9, **head))  # type: ignore[arg-type]
        for shape in self.shapes:
            if shape.node.kind is not Kind.FIXED:
                fill = _SHADE if shape.node.kind is Kind.OBSERVED else "white"
                axes.add_patch(Ellipse(shape.centre, 2 * shape.width, 2 * shape.height, fc=fill, ec=_INK, lw=1.1))
            write(shape.node.name, shape.centre, _EM)


def diagram_of(graph: Graph, width: float) -> Diagram:
    cells = lay_out(graph)
    spans = [box_around([cells[member] for member in plate.members]) for plate in graph.plates]
    # Measured first with the cells far apart, to learn how far all that belongs to a row or a column reaches.
    apart = _shapes(graph, [(_FAR * column, _FAR * row) for column, row in cells])
    boxes = [*(shape.box for shape in apart), *_plates(graph, apart)]
    reaches = list(zip([*(box_around([cell]) for cell in cells), *spans], boxes, strict=True))
    # Columns are stretched as a long name stretches its circle, so that the arrows still pass it.
    stretch = max(1, *(shape.width / _ROUND for shape in apart))
    columns, rows = _lines(cells, reaches, 0, stretch), _lines(cells, reaches, 1, 1)
    shapes = _shapes(graph, [(columns[column], rows[row]) for column, row in cells])
    pairs = ((shapes[parent], shapes[child]) for parent, child in graph.arrows)
    arrows = tuple((start.edge_towards(end.centre), end.edge_towards(start.centre)) for start, end in pairs)
    plates, frames = _plates(graph, shapes), list[Frame]()
    for plate, box in zip(graph.plates, plates, strict=True):
        edges = [edge for other in plates if other is not box for edge in _edges(other)]
        taken = [*(shape.box.grown(-0.04) for shape in shapes), *(frame.label for frame in frames)]
        frames.append(Frame(box, plate.size, _label_place(plate.size, box, [*arrows, *edges], taken)))
    return Diagram(tuple(shapes), arrows, tuple(frames), width)


def _shapes(graph: Graph, centres: Sequence[Point]) -> list[Shape]:
    def shape(node: Node, centre: Point) -> Shape:
        half = _EM * notation.width(node.name) / 2
        if node.kind is Kind.FIXED:
            return Shape(node, centre, half + 0.08, 0.18)
        return Shape(node, centre, max(_RADIUS, half + 0.08), _RADIUS)

    return list(map(shape, graph.nodes, centres))


def _plates(graph: Graph, shapes: Sequence[Shape]) -> list[Box]:
    """Each encloses its members, and keeps its edges off those of the earlier plates that it meets."""
    boxes: list[Box] = []
    for plate in graph.plates:
        inside = _union([shapes[member].box for member in plate.members])
        box = inside.grown(_MARGIN)._replace(bottom=inside.bottom + _LABEL_ROOM)
        for earlier, other in zip(graph.plates, boxes, strict=False):
            if shared := earlier.members & plate.members:
                common = _union([shapes[member].box for member in shared]).grown(
                    0.5 - _RADIUS + len(boxes) * _LABEL_ROOM
                )
                part = Box(*map(max, other[:2], common[:2]), *map(min, other[2:], common[2:]))
                is_nested = earlier.members <= plate.members
                around = (other if is_nested else part).grown(_GAP)
                box = _union([box, around._replace(bottom=around.bottom - _GAP + _LABEL_ROOM)])
        boxes.append(box)
    return boxes


def _lines(cells: Sequence[Cell], reaches: Sequence[tuple[Box, Box]], axis: int, least: float) -> dict[int, float]:
    """The place of each column or row, with room between them for the edges of plates."""

    def reach(line: int, side: int) -> float:
        return max((abs(box[side] - _FAR * line) for span, box in reaches if span[side] == line), default=0)

    lines = range(min(cell[axis] for cell in cells), max(cell[axis] for cell in cells) + 1)
    gaps = (max(least, reach(line, axis + 2) + _GAP + reach(line + 1, axis)) for line in lines[:-1])
    return dict(zip(lines, accumulate(gaps, initial=0.0), strict=True))


def _label_place(size: Expr, plate: Box, lines: Sequence[tuple[Point, Point]], taken: Sequence[Box]) -> Box:
    """In the lower right corner, or else at the first place along the edge that is clear."""
    inner, width, height = plate.grown(-0.06), _SMALL * _EM * notation.width(size), 0.8 * _SMALL * _EM
    lefts = [inner.right - width - share * (inner.right - inner.left - width) for share in (0, 1, 0.25, 0.75, 0.5)]
    places = [
        Box(left, top, left + width, top + height) for left in lefts for top in (inner.bottom - height, inner.top)
    ]
    return min(
        sorted(places, key=lambda place: (place.left not in lefts[:2], place.top == inner.top)),
        key=lambda place: sum(place.grown(0.03).is_cut_by(*line) for line in lines) + sum(map(place.meets, taken)),
    )


def _edges(box: Box) -> list[tuple[Point, Point]]:
    corners = [(box.left, box.top), (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom)]
    return list(zip(corners, [*corners[1:], corners[0]], strict=True))


def _union(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _centre(box: Box) -> Point:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2
