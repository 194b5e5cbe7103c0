"""A normal form for expressions with sums and products over symbolic ranges.

An expression becomes a polynomial in atoms: variables, logarithms, exponentials, Gamma functions, and sums that cannot
be split further; ``words`` adds the numbers that matrices give. Every rewriting keeps the value wherever no denominator
or argument of a logarithm is zero, and no Gamma function has a pole. Equal forms therefore prove an identity for every
size, while unequal forms prove nothing.

All these functions take plain, unfolded expressions, and raise ``OutOfReachError`` on an integral, a limit, an
infinite series or a large expansion.
"""

from msgspec.structs import replace
from sympy import Expr, S

from derivations.logic.normal_form.normaliser import Normaliser
from derivations.logic.normal_form.polynomial import ONE, Polynomial
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.matrices import NUMBER, Dot, Matrix, Transpose, shape_of
from derivations.terms.symbols import vector


def are_equal(left: Expr, right: Expr, context: Context) -> bool:
    """Whether the two are shown to be equal throughout the context."""
    if shapes := {shape_of(side) for side in (left, right) if side != 0} - {NUMBER}:
        # Two matrices are equal if uᵀAv = uᵀBv for any vectors u and v.
        sizes = zip("uv", shapes.pop(), strict=True)
        u, v = (S.One if size == 1 else Matrix(vector(f"#{name}"), size, 1) for name, size in sizes)
        left, right = Dot(Transpose(u), left - right, v), S.Zero
    normaliser = Normaliser(context)
    atoms, a, b = normaliser.atoms, normaliser.form(left), normaliser.form(right)
    if atoms.is_zero(a - b):
        return True
    if atoms.is_zero(a) or atoms.is_zero(b):
        return False
    # Exponents that are rational functions can only be compared as logarithms.
    ratio = atoms.factored(a) * atoms.power(b, -ONE)
    return atoms.is_nonnegative(ratio) and atoms.is_zero(atoms.log(ratio))


def are_proportional(left: Expr, right: Expr, variables: tuple[Expr, ...], context: Context) -> bool:
    """Whether the ratio of the two is shown to be free of the variables."""
    # A constraint such as x + y = 1 would put y in the place of x, and so hide it.
    scalars = [variable for variable in variables if variable.is_Symbol]
    conditions = tuple(c for c in context.conditions if not (c.is_Equality and depends(c, *scalars)))
    normaliser = Normaliser(replace(context, conditions=conditions))
    atoms = normaliser.atoms
    ratio = atoms.factored(normaliser.form(left)) * atoms.power(normaliser.form(right), -ONE)
    if not ratio:
        return False
    ((monomial, _),) = ratio.terms.items()
    varying = Polynomial.of({atom: power for atom, power in monomial if depends(atom, *variables)})
    terms = atoms.expanded(atoms.log(varying)).terms
    rest = {term: c for term, c in terms.items() if any(depends(atom, *variables) for atom, _ in term)}
    return atoms.is_nonnegative(varying) and atoms.is_zero(Polynomial(rest))


def is_nonnegative(expr: Expr, context: Context) -> bool:
    normaliser = Normaliser(context)
    return any(map(normaliser.atoms.is_nonnegative, normaliser.forms(expr)))


def is_positive(expr: Expr, context: Context) -> bool:
    normaliser = Normaliser(context)
    return any(map(normaliser.atoms.is_positive, normaliser.forms(expr)))
