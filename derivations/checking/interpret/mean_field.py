"""Means on a page that approximates a posterior by q. They are under q, and the priors say nothing of them."""

from sympy import Basic, Expr, Symbol, Tuple

from derivations.checking.interpret.lookup import Lookup
from derivations.checking.page.densities import as_density, densities_in, variable_of
from derivations.checking.page.domains import law_of
from derivations.checking.page.heads import is_variable, names_in, variables_in
from derivations.checking.page.outline import Statement
from derivations.families.family import Distribution
from derivations.terms.nodes import Density, Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of

_NEARBY = 60  # statements


def under_q(lookup: Lookup, measure: Basic | None, subjects: Tuple) -> frozenset[Expr] | None:
    """What a mean under q is over: the variables that its subscript names, or else all that have a q."""
    exprs = Tuple(*(expr for statement in _before(lookup) for expr in statement.exprs))
    own = [density for density in densities_in(exprs) if density.operator.startswith("q")]
    names = {name_of(variable_of(subject)) for density in own for subject in density.subjects}
    if not names or subjects.has(Term) or densities_in(subjects):
        return None
    subscripts = (t.subjects[-1][-1] for t in atoms(exprs, Term) if t.operator == "E_under")
    names |= {name_of(subscript) for subscript in subscripts if is_variable(subscript)} - {"q"}
    if isinstance(measure, Symbol) and measure.name != "q":
        names = (
            names.intersection(measure.name.split(",")) if set(measure.name.split(",")) <= names_in(subjects) else set()
        )
    elif measure is not None and measure != Symbol("q"):
        return None
    return frozenset(variable for variable in variables_in(subjects) if name_of(variable) in names) or None


def factor_of(lookup: Lookup, variable: Expr | None) -> Distribution | None:
    """The named distribution that the page has last given for q of this variable."""
    for statement in reversed(_before(lookup)[:-1]):
        density = as_density(statement.exprs[0]) if statement.exprs else None
        if density is not None and density.operator.startswith("q") and density.subjects == (variable,):
            last = lookup.read(statement.equals[-1]) if statement.equals else None
            law = law_of(last) if isinstance(last, Density) else None
            return law if law and law.variate == variable and not law.categories else None
    return None


def _before(lookup: Lookup) -> list[Statement]:
    """Up to and with the step's own."""
    at = lookup.at
    near = lookup.table.statements[max(at.position - _NEARBY, 0) : at.position + 1]
    return [statement for statement in near if at.section.sees(statement.section)]
