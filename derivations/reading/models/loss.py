"""The statement ``loss(theta, d) = FORMULA``."""

from collections.abc import Collection

from msgspec.structs import replace
from sympy import Indexed, Symbol

from derivations.models.model import Loss, Model
from derivations.phrases import words
from derivations.reading.models.parts.domains import variables_of
from derivations.reading.models.parts.statements import StatedLoss
from derivations.reading.models.structure.declarations import Declarations, drawn_name
from derivations.reading.syntax.place import ReadingError
from derivations.terms.binding import depends
from derivations.terms.symbols import name_of


def read_loss(stated: StatedLoss, declarations: Declarations, priors: Collection[str]) -> Loss:
    """Its constants join the model's names, and its action does not. The two arguments may come in either order."""
    span = stated.formula.span
    unknown, action = sorted(map(drawn_name, stated.arguments), key=lambda name: name not in priors)
    if unknown not in priors:
        raise ReadingError(words("stated_loss.no_prior"), stated.arguments[0].span)
    if action in {*declarations.declared, *map(name_of, declarations.uses)}:
        raise ReadingError(words("stated_loss.taken", name=action), stated.arguments[1].span)
    vocabulary = declarations.vocabulary
    declarations.vocabulary = replace(vocabulary, symbols=vocabulary.symbols | {action})
    loss = Loss(Symbol(unknown), Symbol(action), declarations.written(stated.formula, stated.dialect, False))
    for variable in variables_of(loss.formula):
        if isinstance(variable, Indexed) or name_of(variable) in declarations.samples:
            raise ReadingError(words("stated_loss.observed", name=name_of(variable)), span)
    for argument in (loss.unknown, loss.action):
        if not depends(loss.formula, argument):
            raise ReadingError(words("stated_loss.idle", name=argument.name), span)
    del declarations.uses[loss.action]
    return loss


def with_loss(model: Model, loss: Loss, stated: StatedLoss) -> Model:
    if not model.is_one_sample or model.dimensions or loss.unknown not in model.unknowns:
        raise ReadingError(words("stated_loss.one_sample"), stated.formula.span)
    if loss.action.name in model.names:
        raise ReadingError(words("stated_loss.taken", name=loss.action.name), stated.arguments[1].span)
    return replace(model, loss=loss)
