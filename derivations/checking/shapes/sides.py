"""One side of a statement with its shapes, or the reason why it has none."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from sympy import Dummy, Expr, Tuple

from derivations.checking.shapes.scope import MADE_UP, Scope
from derivations.notation import spelt
from derivations.phrases import words
from derivations.reading.names.drafts import DiagonalOf, Table, Times, in_plain
from derivations.reading.shapes.inference import Use, infer_shapes
from derivations.reading.shapes.keys import Key, is_name, operands_in
from derivations.reading.shapes.leaves import is_identity
from derivations.reading.shapes.shapes import Declared, Misfit, Shapes
from derivations.reading.shapes.sizes import MismatchError, outline
from derivations.reading.syntax.place import Span
from derivations.terms.matrices import NUMBER, Shape, ShapeError
from derivations.terms.nodes import Partial
from derivations.terms.parts import atoms
from derivations.terms.written import Factors, Minus, Power


def common_shape(drafts: Sequence[Expr], shapes: Shapes) -> Shape | None:
    for draft in drafts:
        with suppress(ShapeError):
            if (shape := shapes.shape_of(draft)) and not Tuple(*shape).has(Dummy):
                return shape
    return None


def typed_side(shapes: Shapes, common: Shape | None, scope: Scope | None, draft: Expr, span: Span) -> Expr:
    """An I that stands alone has the size of the other sides."""
    try:
        own = shapes.shape_of(draft)
        is_open = own and common and Tuple(*own).has(Dummy) and outline(own) == outline(common)
        if (name := _unclear_number(draft, shapes)) is not None:
            raise ShapeError(words("shaping.unclear_number", name=spelt(in_plain(name))))
        return shapes.typed(draft, common if is_open else None)
    except ShapeError as error:
        is_certain = isinstance(error, MismatchError) and scope is not None and _rests_on_declarations(draft, scope)
        raise Misfit(error.args[0], span, is_certain) from None


def _unclear_number(draft: Expr, shapes: Shapes) -> Expr | None:
    """The b of Ab, where only a slip elsewhere may have made it a number. It would commute with A."""
    for product in sorted(atoms(draft, Factors), key=str):
        for before, factor in pairwise(factor for factor in product.args if not isinstance(factor, Times)):
            name = factor.args[0] if isinstance(factor, Power) and factor.args[1] == Minus(1) else factor
            if is_name(name) and Key.of(name) in shapes.guessed and (shapes.shape_of(before) or NUMBER)[1] != 1:
                return name
    return None


def _rests_on_declarations(draft: Expr, scope: Scope) -> bool:
    """Whether it is ill formed whatever the other names are. Books lay out derivatives in several ways."""
    if draft.has(Partial, Table, DiagonalOf):
        return False
    declared = {key: Declared(shape) for key, shape in scope.declared.items()}
    alone = infer_shapes([Use((draft,))], declared, suffix=MADE_UP)
    try:
        alone.shape_of(draft)
    except ShapeError as error:
        is_declared = all(scope.is_declared(key) or not key.is_bold or is_identity(key) for key in operands_in(draft))
        return isinstance(error, MismatchError) and is_declared and not any(MADE_UP in str(s) for s in error.sizes)
    return False
