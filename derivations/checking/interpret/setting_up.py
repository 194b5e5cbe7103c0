"""Turns the sides of a step into a proof obligation, with the context that the page gives it."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import pairwise, starmap

from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.algebra.sums import with_named_sums
from derivations.checking.interpret.definitions import needed_definitions, reached_from
from derivations.checking.interpret.expansion import Expansion
from derivations.checking.interpret.joint_tables import on_a_table
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.matrices import structures
from derivations.checking.interpret.matrices.derivatives import (
    Convention,
    conventions_for,
    in_convention,
    stated_layouts,
)
from derivations.checking.interpret.obligation import ProofObligation
from derivations.checking.interpret.responsibilities import Responsibility, by_custom, by_formula, looks_like_one
from derivations.checking.interpret.uninterpreted import Examples, occurrences
from derivations.checking.page.heads import (
    are_alike,
    differentiated_by,
    is_constant,
    is_declared,
    names_in,
    sizes_fixed_by,
    sizes_in,
    uses_in,
    variables_in,
)
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends, free_variables, peel
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Partial, Term, term
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of, owner
from derivations.terms.variable import Variable
from derivations.terms.written import Bracket, rebuilt

_MOST_KNOWN_SUMS = 30

# An obligation's sides, and a function that adds the rest. Most repairs are ruled out by their sides alone.
Draft = tuple[Sequence[Expr], Callable[[], ProofObligation]]


def set_up(
    sides: Sequence[Expr],
    expansion: Expansion,
    free: Sequence[Expr] = (),
    independent: bool = False,
    is_inequality: bool = False,
) -> ProofObligation:
    """``free`` are names whose definitions are to be ignored. Raises ``OutOfReachError`` if a type is unclear."""
    return drafted(sides, expansion, free, independent, is_inequality)[1]()


def drafted(
    sides: Sequence[Expr], expansion: Expansion, free: Sequence[Expr], independent: bool, is_inequality: bool
) -> Draft:
    sides, written = [expansion(side) for side in sides], sides
    unbound = {*map(owner, free), *expansion.varying, *_differentiated(sides, expansion)}
    definitions = needed_definitions(sides, expansion, unbound) if expansion.view.with_symbols else {}
    expansion.has_definitions = bool(definitions)
    held, definitions = _responsibilities(sides, definitions, expansion)
    if expansion.view.with_assumptions and (values := _known_sums(expansion)):
        sides = [with_named_sums(side, values) for side in sides]
        definitions = {head: with_named_sums(body, values) for head, body in definitions.items()}
    if atoms(Tuple(*sides, *definitions.values()), Matrix):
        sides, definitions = _as_meant(sides, definitions, expansion)
    table: dict[Expr, Domain] = {}
    if expansion.view.on_tables:
        sides, table = on_a_table([_inlined(side, definitions) for side in sides], expansion)
        definitions = {head: body for head, body in definitions.items() if isinstance(head, Indexed)}

    reached = [reached_from(side, definitions) for side in sides]
    opaque = tuple(frozenset(found for part in parts for found in occurrences(part)) for parts in reached)
    formulas = [*sides, *definitions.values()]
    examples = Examples.of(formulas, frozenset(expansion.varying), independent, is_inequality)
    examples = replace(examples, positive=examples.positive | _called_positive(formulas, expansion))
    formulas = [examples.put_in(formula) for formula in formulas]
    if examples.must_vanish:
        expansion.guess(words("guess.vanishing"))

    def completed() -> ProofObligation:
        context = _context(formulas, dict(zip(definitions, formulas[len(sides) :], strict=True)), expansion)
        context = context.declare(*_typed(formulas, written, context, expansion)).within(examples.domains | table)
        for each in held:
            context = each.fixed_in(context, expansion.view.with_constraints)
        is_general = not examples.functions and not table
        variables = _variables(reached, definitions)
        return ProofObligation(tuple(formulas[: len(sides)]), context, variables, opaque, expansion, is_general)

    return formulas[: len(sides)], completed


def comes_to_the_same(obligation: ProofObligation, view: Interpretation) -> bool:
    """Whether a view differs from the obligation's own only about values, constraints or definitions that it lacks."""
    expansion, own, formulas = obligation.expansion, obligation.expansion.view, obligation.formulas
    alike = replace(view, with_assumptions=own.with_assumptions, unassumed=own.unassumed)
    if not expansion.has_definitions and own.with_symbols and not own.undefined:
        alike = replace(alike, with_symbols=True, undefined=own.undefined)
    if replace(alike, with_constraints=own.with_constraints) != own:
        return False
    disputed = (name for name in expansion.asked if own.assumes(name) != view.assumes(name))
    if any(expansion.table.assumption(name, expansion.at) for name in disputed):
        return False
    if own.with_assumptions != view.with_assumptions and _known_sums(expansion):
        return False
    return own.with_constraints == view.with_constraints or not (
        own.with_constraints
        or expansion.has_held
        or _constraints(formulas, expansion)
        or any(map(looks_like_one, atoms(Tuple(*formulas), Indexed)))
    )


def _responsibilities(
    sides: list[Expr], definitions: dict[Expr, Expr], expansion: Expansion
) -> tuple[list[Responsibility], dict[Expr, Expr]]:
    """Those that are held fixed, and the definitions without theirs. A step that brings one in needs its formula."""
    start = sides[-1] if len(sides) > 2 else sides[0]  # a row starts from its equation
    subject = start.args[0] if isinstance(start, Partial) else start
    held = [
        found
        for head, body in (definitions.items() if expansion.view.holds_responsibilities else ())
        if owner(head) != owner(subject)
        and (found := by_formula(head, body, expansion))
        and any(depends(part, head) for part in reached_from(start, definitions))
    ]
    for each in held:
        expansion.has_held = True
        if len(sides) > 2 or any(side.has(Partial) for side in sides):
            expansion.guess(words("latent.held", name=spelt(each.entry)))
    rest = {head: body for head, body in definitions.items() if all(head != each.entry for each in held)}
    needed = {head: body for head, body in rest.items() if not held or body in reached_from(Tuple(*sides), rest)}
    customary = by_custom([*sides, *needed.values()], definitions, expansion) if expansion.view.with_constraints else []
    for each in customary:
        expansion.guess(words("latent.normalised", name=spelt(each.entry)))
    return held + customary, needed


def _as_meant(
    sides: list[Expr], definitions: dict[Expr, Expr], expansion: Expansion
) -> tuple[list[Expr], dict[Expr, Expr]]:
    """With y_i as an entry of the vector y, customary structures, the view's layout and an example's sizes."""
    formulas = Tuple(*expansion.page.matrices.with_entries([*sides, *definitions.values()]))
    free = sorted((m for m in atoms(formulas, Matrix) if owner(m) not in map(owner, definitions)), key=str)
    for swaps, guess in (
        structures.by_custom(free, expansion.page.matrices, expansion.at) if expansion.view.by_custom else ()
    ):
        formulas = formulas.xreplace(swaps)
        expansion.guess(guess.claim, is_custom=True)
    convention = _convention(sides, formulas, expansion)
    fixed = (sizes_fixed_by(*pair) or {} for pair in (*pairwise(sides[:2]), *definitions.items()))
    sizes = {size: number for some in fixed for size, number in some.items()}
    meant = [in_convention(formula, convention).xreplace(sizes) for formula in formulas]
    defined = zip(definitions, meant[len(sides) :], strict=True)
    return meant[: len(sides)], {head.xreplace(sizes): body for head, body in defined if head not in sizes}


def _convention(sides: list[Expr], everything: Basic, expansion: Expansion) -> Convention | None:
    """The view's, or else the numerator layout where the page names it or the other side is a row."""
    if not (possible := conventions_for(everything)):
        return None
    layouts, chosen = stated_layouts(expansion.at, expansion.page.text), expansion.view.derivatives
    if layouts == {"numerator"} and chosen in (None, Convention.NUMERATOR):
        return Convention.NUMERATOR
    if chosen is None and Convention.NUMERATOR in possible and not all(starmap(are_alike, pairwise(sides[:2]))):
        chosen = Convention.NUMERATOR
    if chosen is not None:
        expansion.guess(chosen.phrase)
    return chosen


def _called_positive(formulas: list[Expr], expansion: Expansion) -> set[str]:
    """The undefined functions that the words seem to make positive."""
    names = {call.name for formula in formulas for call in atoms(formula, AppliedUndef)}
    names = {name for name in names if expansion.page.declarations.is_called_positive(Symbol(name), expansion.at)}
    for name in names:
        expansion.guess(words("guess.positive", name=name))
    return names


def _differentiated(sides: Sequence[Expr], expansion: Expansion) -> set[Expr]:
    """The variables of the derivatives. One may also be taken at the value that was found for its variable."""
    variables = {owner(variable) for side in sides for variable in differentiated_by(side)}
    expansion.asked |= variables
    may_be_put_in = filter(expansion.view.assumes, variables)
    return variables - {v for v in may_be_put_in if expansion.table.assumption(v, expansion.at)}


def _known_sums(expansion: Expansion) -> dict[Expr, Expr]:
    table, at = expansion.table, expansion.at
    stated = ((total, value) for by, total, value in table.sums.seen_from(at, None) if table.is_in_force(by, at))
    return {total: value for total, value in deque(stated, _MOST_KNOWN_SUMS) if not (at.varied and value == 1)}


def _inlined(expr: Expr, definitions: dict[Expr, Expr]) -> Expr:
    """With each symbol's definition put in, but not where the symbol is what a moment is given."""
    if expr in definitions and isinstance(expr, Symbol):
        return Bracket(_inlined(definitions[expr], definitions))
    if isinstance(expr, Term):
        return term(expr.operator, *(_inlined(subject, definitions) for subject in expr.subjects), given=expr.given)
    return rebuilt(expr, tuple(_inlined(arg, definitions) for arg in expr.args)) if expr.args else expr


def _variables(reached: list[list[Expr]], definitions: dict[Expr, Expr]) -> tuple[frozenset[str], ...]:
    """For each side, the names that are neither defined nor mere indices."""
    parts = [part for some in reached for part in some]
    indices = {index for part in parts for entry in atoms(part, Indexed) for index in entry.indices}
    sizes = {v for part in parts for total in atoms(part, Sum) for v in free_variables(Tuple(*peel(total)[2:]))}
    others = set(map(owner, definitions)) | (indices - sizes)
    own = [frozenset(name_of(v) for part in some for v in variables_in(part) - others) for some in reached]
    # The sizes of the matrices are at hand on every side, as D is for log |cA| = D log c + log |A|.
    dimensions = {size.name for part in parts for size in sizes_in(part) if is_declared(size)}
    return tuple(names | dimensions if names else names for names in own)


def _context(formulas: list[Expr], definitions: dict[Expr, Expr], expansion: Expansion) -> Context:
    """It assumes each custom that narrows a domain, and whatever the formulas that were used rest on."""
    page, at = expansion.page, expansion.at
    constraints = _constraints(formulas, expansion) if expansion.view.with_constraints else []
    domains = stated = page.domains.of((*formulas, *constraints), at, by_custom=False)
    if expansion.view.by_custom:
        # Effects τ_i that add up to 0 are not positive, as a τ is by custom.
        signed = {
            entry.base for constraint in constraints if constraint.rhs == 0 for entry in atoms(constraint, Indexed)
        }
        customary = page.domains.of((*formulas, *constraints), at).items()
        domains = {head: domain for head, domain in customary if owner(head) not in signed}
        domains |= {head: domain for head, domain in stated.items() if owner(head) in signed}
    defined = set(map(owner, definitions))
    for head, domain in domains.items():
        if Context(stated).domain_of(head) != domain and owner(head) not in defined:
            expansion.guess(in_words(head, domain), is_custom=True)
    inherited = (doubt for fact in expansion.used for doubt in page.doubts.get(fact.body, ()))
    context = Context(domains, definitions, (*constraints, *page.matrices.conditions(formulas, at)))
    return context.assume(*expansion.assumptions, *page.matrices.guesses(formulas, at), *inherited)


def in_words(variable: Expr, domain: Domain) -> Phrase:
    """A customary domain, as a guess."""
    key = "guess.count" if domain.integer else "guess.unit" if domain.upper == 1 else "guess.positive"
    return words(key, name=spelt(variable))


def _typed(formulas: list[Expr], written: Sequence[Expr], context: Context, expansion: Expansion) -> list[Variable]:
    """The random variables among the names. A name that was read as a number must be one, even behind a definition."""
    declarations, at = expansion.page.declarations, expansion.at
    # A variance or a covariance of vectors is a matrix.
    spreads = [Tuple(*t.subjects) for side in written for t in atoms(side, Term) if t.operator in ("Var", "Cov")]
    uses = list(dict.fromkeys(use for expr in (*formulas, *spreads) for use in uses_in(expr)))
    own = len(uses)
    for use in uses if not expansion.view.with_symbols or expansion.view.undefined else ():
        bodies = (fact.value for fact in expansion.table.definitions(use, at)[:1])
        uses += [inner for body in bodies for inner in uses_in(body) if inner not in uses]
    numbers = [use for use in uses if not isinstance(use, Matrix)]
    variables = [*(declarations.variable(use, at) for use in numbers), *declarations.untyped(uses[:own], at)]
    if shaped := [variable for variable in variables if not variable.is_number]:
        raise OutOfReachError(words("step.not_numbers", names=spelt(shaped[0].name)))
    return [replace(v, support=context.domain_of(v.name)) for v in variables if v.random and v.name in context.domains]


def _constraints(formulas: Sequence[Expr], expansion: Expansion) -> list[Basic]:
    """The latest constraint on each set of variables, and those that a named density puts on its vectors."""
    at, everything = expansion.at, Tuple(*formulas)
    latest: dict[frozenset[Expr], Basic] = {}
    for stated, constraint in expansion.page.domains.totals.seen_from(at, None):
        if stated.position <= at.position:
            latest[free_variables(constraint.lhs)] = constraint
    for stated, constraint in expansion.table.constraints.seen_from(at, None):
        # A later Σ x_i = 0 is more often a special case than a part of the model.
        may_follow = stated.section == at.section and (constraint.rhs != 0 or stated.host == at.position)
        is_near = stated.position < at.position or may_follow
        if stated is not at and is_near and expansion.table.still_holds(stated, at):
            latest[free_variables(constraint.lhs)] = constraint
    relevant = (c for c in latest.values() if depends(everything, *(c.lhs.atoms(Indexed) or free_variables(c.lhs))))
    # On its constraint a Lagrangian's sign slips would vanish, so it and all derivatives are judged off it.
    return [c for c in relevant if not at.varied or not (is_constant(c.rhs) or names_in(c) & at.varied)]
