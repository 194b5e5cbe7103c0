"""The rules for a density that is a product of factors: conditioning it, and taking means under it."""

from collections.abc import Collection

from sympy import Basic, Expr, Indexed, Product, Sum

from derivations.logic.theorem import Theorem, axiom
from derivations.terms.binding import depends, free_variables, peel
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Term, term
from derivations.terms.symbols import owner
from derivations.terms.unfolding import unfold, variables_read


def conditioning(joint: Term, subject: Basic, context: Context) -> Theorem:
    """p(θ | φ, D) ∝ p(θ, φ, D), as a function of θ."""
    if subject not in joint.subjects:
        raise ValueError(f"{subject} is no variable of the joint density")
    others = tuple(each for each in joint.subjects if each != subject)
    conditional = term(joint.operator, subject, given=(*others, *joint.given))
    return axiom(Claim(conditional, Sign.PROPORTIONAL, joint, (subject,)), context)


def one_factor(proportional: Theorem, entry: Indexed | Matrix, context: Context) -> Theorem:
    """From p(θ | D) ∝ Π_k f_k(θ_k) follows p(θ_k | D) ∝ f_k(θ_k)."""
    claim, body = proportional.claim, proportional.claim.right
    if claim.sign is not Sign.PROPORTIONAL or not claim.variables == claim.left.subjects == (owner(entry),):
        raise ValueError("the premise must give the density of all the entries")
    for index in reversed(entry.indices):
        if not isinstance(body, Product) or peel(body)[1] != index:
            raise ValueError(f"the premise must be a product over {index}")
        body = peel(body)[0]
    uses = (use for use in unfold(body, context).atoms(Indexed) if use.base == owner(entry))
    if any(use.indices[: len(entry.indices)] != entry.indices for use in uses):
        raise ValueError("each factor may hold only its own entry")
    one = term(claim.left.operator, entry, given=claim.left.given)
    return axiom(Claim(one, Sign.PROPORTIONAL, body, (entry,)), context, proportional.assumptions)


def linearity(equation: Theorem, independent: Collection[Expr], context: Context) -> Theorem:
    """From f = c g(u) h(v) + … follows E[f] = c E[g(u)] E[h(v)] + …, if u and v are among the independent variables."""
    claim, random = equation.claim, set(map(owner, independent))
    if claim.sign is not Sign.EQUAL or claim.solves:
        raise ValueError("the premise must be an equation")

    def mean(expr: Expr) -> Expr:
        if random.isdisjoint(variables_read(expr, context)):
            return expr
        if isinstance(expr, Sum) and not depends(expr.args[-1], *random):
            return Sum(mean(peel(expr)[0]), expr.args[-1])
        shares = [random & variables_read(part, context) for part in expr.args]
        if expr.is_Add or (expr.is_Mul and sum(map(len, shares)) == len(random & free_variables(expr))):
            return expr.func(*map(mean, expr.args))
        return term("E", expr)

    return axiom(Claim(term("E", claim.left), Sign.EQUAL, mean(claim.right)), context, equation.assumptions)
