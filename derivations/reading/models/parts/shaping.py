"""The shapes of a model's names, from its families, its formulas and any statement such as ``x in R^D``."""

from collections.abc import Iterator, Mapping

from msgspec import Struct
from sympy import Basic, Dummy, Expr, Indexed, S, Symbol, Tuple
from sympy.core.symbol import Str

from derivations.families.continuous import NORMAL
from derivations.families.family import Rank
from derivations.phrases import Phrase, words
from derivations.reading.models.parts.distributions import Argument, Component
from derivations.reading.models.parts.domains import shown
from derivations.reading.names.drafts import Draft, Law, Primed, Transposed, in_plain
from derivations.reading.shapes.inference import Use, infer_shapes
from derivations.reading.shapes.keys import T, is_name, is_raised_to_t, operands_in
from derivations.reading.shapes.leaves import is_identity
from derivations.reading.shapes.shapes import Declared, Shapes
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.matrices import NUMBER, Matrix, Shape, ShapeError, Structure, shape_of
from derivations.terms.symbols import name_of
from derivations.terms.written import Power

_I = Symbol("I")
_NO_SIZES = ("N", "K", "L", "J")  # so that the sizes are D, M, P and Q


class Drafted(Struct, frozen=True):
    """A '~' statement whose names have no shapes yet."""

    variate: Expr
    span: Span
    components: list[Component]


class Shaping:
    """``spaces`` are the shapes that the model states. ``declared`` are the names that its statements are about."""

    def __init__(self, draws: list[Drafted], spaces: Mapping[Expr, Shape], declared: set[str]) -> None:
        self._places: dict[Span, tuple[Shape, Argument | None, Component]] = {}
        self._uses = [use for draw in draws for use in self._uses_in(draw)]
        drafts = Tuple(*(side for use in self._uses for side in use.sides))
        names = sorted(drafts.find(is_name), key=str)
        operands = {key.name for key in operands_in(drafts)}
        self._has_powers_of_t = "T" in declared | operands
        numbers = [draw.variate for draw in draws if not any(map(_may_be_vector, draw.components))]
        numbers += [T] * ("T" in declared - operands)
        numbers += [power.args[0] for power in drafts.find(_is_square_of_number)]
        if "I" in declared and not any(use.sides[0].has(_I) for use in self._uses if use.shape != NUMBER):
            numbers.append(_I)
        # A statement about x is also about x_n.
        stated = {name: spaces[Symbol(name_of(name))] for name in names if Symbol(name_of(name)) in spaces}
        shapes = {name: Declared(shape) for name, shape in (stated | dict.fromkeys(numbers, NUMBER)).items()}
        self._shapes: Shapes = infer_shapes(self._uses, shapes, _NO_SIZES)
        self.matrices: dict[Expr, Matrix] = {}
        for name in (name for name in names if isinstance(name, Symbol | Indexed)):
            if self._shapes.shape_of(name) != NUMBER and not is_identity(operands_in(name)[0]):
                self.matrices[in_plain(name)] = self._shapes.typed(name)

    def typed(self, draft: Expr, span: Span, is_drawn: bool = True) -> Expr:
        """The formula at this place, with vectors and matrices in it. Unless it ``is_drawn``, it may have any shape."""
        shape, argument, component = self._places.get(span, (NUMBER, None, None))
        for part in draft.find(lambda part: isinstance(part, Transposed | Primed) or self._is_transposed_by_t(part)):
            if self.matrices.keys().isdisjoint(map(in_plain, part.args[0].find(is_name))):
                raise ReadingError(words("matrix_model.transposed_number"), span)
        try:
            found = self._shapes.shape_of(draft)
            if is_drawn and found and _rank(found) is not _rank(shape):
                raise self._misplaced(found, shape, span, argument, component)
            return self._shapes.typed(draft, shape if is_drawn else None)
        except ShapeError as error:
            raise ReadingError(error.args[0], span) from None

    def _is_transposed_by_t(self, part: Basic) -> bool:
        return is_raised_to_t(part) and not self._has_powers_of_t

    def _misplaced(
        self, found: Shape, shape: Shape, span: Span, argument: Argument | None, component: Component | None
    ) -> ReadingError:
        role = words("role.argument", name=argument.spelling, family=component.name) if argument and component else None
        key = "matrix_model.needs_identity" if (found, _rank(shape)) == (NUMBER, Rank.MATRIX) else "matrix_model.rank"
        return ReadingError(words(key, role=role or words("role.this"), **_ranks(_rank(found), _rank(shape))), span)

    def _uses_in(self, draw: Drafted) -> Iterator[Use]:
        size = Dummy("D")
        shapes = {Rank.NUMBER: NUMBER, Rank.VECTOR: (size, S.One), Rank.MATRIX: (size, size)}

        def use(draft: Expr, rank: Rank = Rank.NUMBER) -> Use:
            structure = Structure.DEFINITE if rank is Rank.MATRIX else Structure.GENERAL
            return Use((draft,), shapes[rank], structure, rank is not Rank.NUMBER or _is_algebra(draft))

        for component in draw.components:
            family, arguments = component.family, component.arguments
            yield from map(use, (component.weight, component.formula or S.One, *component.table.values()))
            if family is NORMAL:
                spellings, values = Tuple(*(Str(a.spelling) for a in arguments)), Tuple(*(a.value for a in arguments))
                yield use(Law(Str(family.name), draw.variate, values, spellings, spellings, Tuple()))
            elif family:
                yield use(draw.variate, family.rank)
            for argument in arguments:
                rank = argument.parameter.rank
                self._places[argument.span] = (shapes[rank], argument, component)
                if isinstance(argument.value, Tuple):
                    yield from map(use, argument.value if rank is Rank.NUMBER else ())
                elif family is not NORMAL:
                    yield use(argument.value, rank)


def require_rank(variate: Expr, rank: Rank, span: Span) -> None:
    """Refuses a distribution whose variate has another shape in the rest of the model."""
    if (found := _rank(shape_of(variate))) is not rank:
        raise ReadingError(words("matrix_model.variate", name=shown(variate), **_ranks(found, rank)), span)


def _ranks(found: Rank, needed: Rank) -> dict[str, Phrase]:
    return {"found": words(f"rank.{found.name.lower()}"), "needed": words(f"rank.{needed.name.lower()}")}


def _may_be_vector(component: Component) -> bool:
    return component.family is not None and (component.family is NORMAL or component.family.rank is not Rank.NUMBER)


def _is_square_of_number(draft: Basic) -> bool:
    """σ² is never a matrix times itself."""
    return (
        isinstance(draft, Power) and draft.args[1] == 2 and is_name(draft.args[0]) and name_of(draft.args[0]).islower()
    )


def _is_algebra(draft: Basic) -> bool:
    """Whether its own notation shows that it holds a vector or a matrix."""
    if isinstance(draft, Law):
        return _is_algebra(draft.args[2])
    has_sign = draft.has(Draft) or bool(draft.find(is_raised_to_t))
    return has_sign or any(key.is_bold or is_identity(key) for key in operands_in(draft))


def _rank(shape: Shape) -> Rank:
    return Rank.NUMBER if shape == NUMBER else Rank.VECTOR if shape[1] == 1 else Rank.MATRIX
