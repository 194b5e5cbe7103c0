"""The distribution of a function of one random number."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cmp_to_key, partial

from msgspec.structs import replace
from sympy import Abs, Add, Eq, Expr, Gt, Lt, Mul, S, Symbol, exp

from derivations.algebra.powers import as_gammas, neat
from derivations.calculus.forms import exponentiated, simplest, tidy
from derivations.calculus.inverses import Branch, branches, compare
from derivations.calculus.limits import ends_of, is_infinite
from derivations.errors import OutOfReachError
from derivations.families.catalogue import FAMILIES
from derivations.families.continuous import CHI_SQUARED, EXPONENTIAL, UNIFORM
from derivations.families.discrete import BERNOULLI, listed
from derivations.families.family import Distribution
from derivations.families.kernel import Kernel, simplified
from derivations.families.recognition import recognise
from derivations.families.supports import listed_values
from derivations.inference.core.board import Board, UnverifiedStepError
from derivations.inference.core.reasons import show_simplified
from derivations.inference.core.statement import described
from derivations.inference.distributions.law import Law, attempt
from derivations.logic.quoted import Quotation
from derivations.models.naming import event
from derivations.notation import text
from derivations.phrases import words
from derivations.proof.judge import Verdict, judge
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import Domain
from derivations.terms.nodes import At, Indicator, Partial
from derivations.terms.written import Factors, Terms

_SPECIAL_CASES = UNIFORM, EXPONENTIAL, CHI_SQUARED  # of families that come earlier in the catalogue


def transformed(board: Board, law: Law, function: Expr, y: Symbol) -> Law:
    """Writes the derivation of p(y), for y = function."""
    if law.lattice:
        raise OutOfReachError(words("law.lattice", x=text(law.x)))
    if values := listed_values(law.support):
        return _by_listing(board, law, function, y, values)
    pieces = branches(function, law.x, law.support, y, board.context)
    for piece in pieces:
        _confirm_monotone(board, law, piece)
    return (_by_preimage if law.is_discrete else _by_jacobian)(board, law, function, y, pieces)


def named(board: Board, law: Law, formula: Expr, y: Symbol, support: Domain) -> Law:
    """Ends the chain for p(y) with the name of its family, if it has one, and keeps it."""
    kernel = Kernel.of(as_gammas(formula), [y], board.context)
    special = (family(y, {p.name: Symbol(p.name) for p in family.parameters}) for family in _SPECIAL_CASES)
    match = recognise(kernel, y, support, [*special, law.distribution])
    found = Distribution(y, formula, support)
    if match and not match.conditions and match.family in FAMILIES.values():
        arguments = {
            name: tidy(a, board.context).replace(exp, exponentiated) for name, a in match.distribution.arguments.items()
        }
        with attempt(board):
            board.equals((member := match.family(y, arguments)).named, "predictive.recognise")
            found = replace(member, formula=formula)
    board.keep(found.formula)
    return law.of(found)


def _confirm_monotone(board: Board, law: Law, piece: Branch) -> None:
    context = board.context
    board.context = context.within({law.x: piece.piece})
    board.confirm(Claim(piece.direction * derivative(piece.function, law.x), Sign.AT_LEAST, S.Zero))
    board.context = context


def _by_jacobian(board: Board, law: Law, function: Expr, y: Symbol, pieces: list[Branch]) -> Law:
    x, support = law.x, _union([piece.image for piece in pieces], board.context)
    if len(pieces) > 1:
        board.say("transformation.in_pieces", y=y, function=function, count=len(pieces))
    terms, inserted = [], []
    for number, piece in enumerate(pieces, 1):
        key = "transformation.rises" if piece.direction > 0 else "transformation.falls"
        board.say(key, y=y, function=function, piece=described(x, piece.piece), image=described(y, piece.image))
        preimage = law.names.symbol(f"u_{number}", purpose=y.name) if pieces[1:] else x
        if preimage != x:
            board.say("transformation.preimage_name", name=preimage, x=x)
        slope = _invert(board, preimage, y, replace(piece, function=substitute(piece.function, {x: preimage})))
        flags = _flags(y, piece.image, support)
        terms.append(Factors(At(law.density, x, piece.inverse), Abs(Partial(piece.inverse, y), evaluate=False), *flags))
        density = tidy(substitute(law.formula, {x: piece.inverse}), board.context)
        inserted.append((density, tidy(piece.direction * slope, board.context), *flags))
    board.context = board.context.within({y: support})
    board.say("transformation.weigh" if len(pieces) == 1 else "transformation.weigh_each", x=x, y=y)
    board.quote(Quotation.CHANGE_OF_VARIABLE, law.density_of(y), Sign.EQUAL, _total(terms))
    board.equals(_total([Factors(*(f for f in factors if f != 1)) for factors in inserted]), "mean.insert")
    show_simplified(board, formula := _added(inserted, board.context))
    found = named(board, law, formula, y, support)
    total = Claim(found.distribution.over(formula), Sign.EQUAL, S.One)
    if not found.distribution.family and judge(total, board.context).verdict is Verdict.WRONG:
        raise UnverifiedStepError(words("transformation.not_a_density", y=text(y)))
    return found


def _added(pieces: list[tuple[Expr, ...]], context: Context) -> Expr:
    """Each piece has a density, a Jacobian and perhaps flags. Those for y < 0 and for y > 0 add up to 1."""
    weights: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for density, jacobian, *flags in pieces:
        weights[neat(simplified(density * jacobian, context), context)] += Mul(*flags)
    return Add(*(body * (1 if _is_either_side(weight) else weight) for body, weight in weights.items()))


def _is_either_side(weight: Expr) -> bool:
    are_flags = weight.is_Add and len(weight.args) == 2 and all(isinstance(flag, Indicator) for flag in weight.args)
    return are_flags and weight.args[0].args[0].args == weight.args[1].args[0].args


def _invert(board: Board, x: Symbol, y: Symbol, piece: Branch) -> Expr:
    """Shows the inverse and its derivative, which it returns."""
    board.context = board.context.within({y: piece.image})
    board.solves(x, piece.inverse, [piece.function - y], words("transformation.solve", x=x))
    for end, sign in zip(ends_of(piece.piece), (Sign.AT_LEAST, Sign.AT_MOST), strict=True):
        if not is_infinite(end):
            board.confirm(Claim(piece.inverse, sign, end))
    slope = neat(tidy(derivative(piece.inverse, y), board.context), board.context)
    board.claim(Partial(piece.inverse, y), Sign.EQUAL, slope, "transformation.jacobian")
    return slope


def _union(images: list[Domain], context: Context) -> Domain:
    """The least interval that holds them all."""
    order = cmp_to_key(partial(compare, context=context))
    return Domain(min((image.lower for image in images), key=order), max((image.upper for image in images), key=order))


def _flags(y: Symbol, image: Domain, support: Domain) -> list[Expr]:
    """A piece adds to the density only where it reaches."""
    ends = (Gt, image.lower, support.lower), (Lt, image.upper, support.upper)
    return [Indicator(relation(y, end, evaluate=False)) for relation, end, outer in ends if end != outer]


def _total(terms: list[Expr]) -> Expr:
    return Terms(*terms) if len(terms) > 1 else terms[0]


def _by_preimage(board: Board, law: Law, function: Expr, y: Symbol, pieces: list[Branch]) -> Law:
    """A discrete variable keeps its probabilities, so there is no Jacobian."""
    if len(pieces) > 1:
        raise OutOfReachError(words("transformation.not_one_to_one", function=text(function)))
    x, (piece,) = law.x, pieces
    if any(is_infinite(image) and not is_infinite(end) for image, end in _paired_ends(piece)):
        raise OutOfReachError(words("inverse.undefined", function=text(function), x=text(x)))
    offset = (piece.inverse - piece.direction * y).expand()
    is_whole = not depends(offset, y) and all(_is_whole(part, board.context) for part in offset.atoms())
    closed = replace(piece.image, includes_lower=True, includes_upper=True)
    support = Domain(*ends_of(piece.image), integer=True) if is_whole else closed
    board.context = board.context.within({y: support})
    board.say("transformation.discrete", x=x, y=y, function=function)
    board.solves(x, piece.inverse, [function - y], words("transformation.solve", x=x))
    board.quote(Quotation.PREIMAGE, law.density_of(y), Sign.EQUAL, At(law.density, x, piece.inverse))
    board.equals(formula := substitute(law.formula, {x: piece.inverse}), "mean.insert")
    if is_whole:
        return named(board, law, formula, y, support)
    board.keep(formula)
    return law.of(Distribution(y, formula, support), (piece.inverse, law.support))


def _paired_ends(piece: Branch) -> list[tuple[Expr, Expr]]:
    return list(zip(ends_of(piece.image)[:: piece.direction], ends_of(piece.piece), strict=True))


def _is_whole(atom: Expr, context: Context) -> bool:
    return bool(atom.is_Integer or (atom.is_Symbol and context.domain_of(atom).integer))


def _by_listing(board: Board, law: Law, function: Expr, y: Symbol, values: tuple[Expr, ...]) -> Law:
    """Each value of y collects the probabilities of the values of x that give it."""
    sources: dict[Expr, list[Expr]] = defaultdict(list)
    for value in values:
        sources[substitute(function, {law.x: value})].append(value)
    if not all(image.is_number and image.is_real for image in sources):
        raise OutOfReachError(words("transformation.not_numbers", function=text(function)))
    board.say("transformation.listing", x=law.x, y=y, function=function)
    chances: dict[Expr, Expr] = {}
    for image in sorted(sources):
        name = event(law.density_of(y), image)
        board.quote(Quotation.PREIMAGE, name, Sign.EQUAL, _total([At(law.density, law.x, v) for v in sources[image]]))
        total = Add(*(substitute(law.formula, {law.x: value}) for value in sources[image]))
        board.equals(chances.setdefault(image, simplest(total, board.context)), "mean.insert")
    return tabulated(board, law, y, chances)


def tabulated(board: Board, law: Law, y: Symbol, chances: Mapping[Expr, Expr]) -> Law:
    """Puts into one formula the probabilities that have been found for each value of y."""
    found = BERNOULLI(y, {"p": chances[S.One]}) if set(chances) == {0, 1} else listed(y, chances)
    board.context = board.context.within({y: found.support})
    by_value = Factors(*(event(law.density_of(y), value) ** Indicator(Eq(y, value)) for value in chances))
    board.quote(Quotation.BY_VALUE, law.density_of(y), Sign.EQUAL, by_value)
    board.equals(found.named, "predictive.recognise" if found.family else "sum.insert")
    board.keep(found.formula)
    return law.of(found)
