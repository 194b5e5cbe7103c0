"""A formula that the page gave for some arguments, used for others."""

from sympy import Basic, Eq, Expr, Indexed, IndexedBase, Rational, Symbol
from sympy.core.relational import Relational

from derivations.checking.page.heads import estimated, head_of, indices_of, is_variable, stem_of
from derivations.terms.binding import depends, free_variables, substitute, substitute_entries
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import At, Term
from derivations.terms.symbols import Name, name_of, vector
from derivations.terms.written import Power


def is_instance(use: Term, defined: Term) -> bool:
    """Whether p(x̃ | θ̂), say, is p(x_n | θ) at other values. So is p(x | exp μ), where θ is written in other terms."""
    shapes = [(label.operator, len(label.subjects), len(label.given)) for label in (use, defined)]
    if use == defined or shapes[0] != shapes[1]:
        return False
    arguments = zip((*defined.subjects, *defined.given), (*use.subjects, *use.given), strict=True)
    pairs = [(formal, actual) for formal, actual in arguments if formal != actual]
    formal, actual = pairs[0]
    is_formula = not isinstance(actual, Relational) and head_of(actual) is None
    is_reparametrised = len(pairs) == 1 and formal in defined.given and is_formula
    return all(is_variable(a) and (is_reparametrised or _is_value_of(a, b)) for a, b in pairs)


def instantiated(body: Expr, formals: tuple[Basic, ...], actuals: tuple[Basic, ...]) -> Expr:
    """The body of a definition, for other arguments. A name stands for a symbol or a whole vector alike."""
    replacements: dict[Basic, Basic] = {}
    for formal, actual in zip(formals, actuals, strict=True):
        value = actual.rhs if isinstance(actual, Eq) else actual
        if formal == value:
            continue
        if isinstance(formal, Power):
            replacements[formal.args[0]] = Power(value, Rational(1, 2))
            continue
        whole = vector(name_of(formal))
        if isinstance(formal, Indexed | Matrix):
            same = len(indices_of(value)) == len(formal.indices)
            replacements |= {formal: value} | (
                dict(zip(formal.indices, indices_of(value), strict=True)) if same else {}
            )
        elif not depends(body, whole) or (value.has(Indexed) and depends(body, formal)):
            replacements[Symbol(name_of(formal))] = value
        elif isinstance(value, Symbol | IndexedBase):
            replacements[whole] = vector(name_of(value))
        else:
            index = Symbol("i#")
            entrywise = substitute(value, {v: vector(v.name)[index] for v in free_variables(value) if v.is_Symbol})
            body = substitute_entries(body, whole[index], entrywise)
    return substitute(body, replacements)


def evaluated_at(expr: Expr, formals: tuple[Basic, ...], actuals: tuple[Basic, ...]) -> Expr:
    for formal, actual in zip(formals, actuals, strict=True):
        expr = expr if formal == actual else At(expr, formal, actual)
    return expr


def _is_value_of(formal: Expr, actual: Basic) -> bool:
    """x_j or x̃ for x_n, x_j for x, θ̂ for θ, and θ = 1/2 for θ. But m_0 and m_1 are different things."""
    if isinstance(actual, Eq):
        return is_variable(actual.lhs) and name_of(actual.lhs) == name_of(formal)
    if not is_variable(actual) or stem_of(actual) != stem_of(formal):
        return False
    if indices_of(formal):
        return bool(indices_of(actual)) or not (isinstance(actual, IndexedBase) or Name.of(name_of(actual)).subscript)
    is_observation = bool(indices_of(actual)) and not isinstance(formal, IndexedBase)
    is_observation = is_observation and name_of(actual) == name_of(formal)
    return is_observation or estimated(name_of(actual)) == name_of(formal)
