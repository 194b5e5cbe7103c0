"""Other forms of a formula: what a substitution leaves to tidy up, and the form that a book would print."""

from collections import defaultdict

from sympy import Abs, Add, Basic, E, Expr, Mul, S, Symbol, exp, log, polygamma

from derivations.algebra.collecting import assembled, collect, combined
from derivations.algebra.powers import Powers, cancel_gammas, in_factors, neat
from derivations.algebra.rational import length, shortest
from derivations.algebra.signs import sign_of
from derivations.families.kernel import simplified
from derivations.terms.binding import depends, free_variables
from derivations.terms.context import Context


def tidy(expr: Expr, context: Context) -> Expr:
    """With the roots, logarithms and absolute values resolved that a substitution leaves: √(u²) is u for u > 0."""

    def resolved(part: Basic) -> Basic:
        if isinstance(part, Abs):
            return side * part.args[0] if (side := sign_of(part.args[0], context)) else part
        split = Powers.of(part.args[0] if isinstance(part, log) else part, context)
        if isinstance(part, log):
            return split.log if all(sign_of(base, context) == 1 for base, _, _ in split) else part
        return split.expr

    return expr.replace(lambda part: isinstance(part, Abs | log) or (part.is_Pow and not part.base.is_Add), resolved)


def exponentiated(exponent: Expr) -> Expr:
    """pˣ eᵗ for x log p + t."""
    powers = []
    for term in Add.make_args(_expanded(exponent)):
        logarithm = next((factor for factor in Mul.make_args(term) if isinstance(factor, log)), None)
        powers.append(logarithm.args[0] ** (term / logarithm) if logarithm else exp(term))
    return Mul(*powers)


def multiplied_out(expr: Expr, x: Symbol, context: Context) -> list[Expr]:
    """The terms of a product that has a sum in x among its factors, or else the product alone."""
    sums = [f for f in Mul.make_args(expr) if f.as_base_exp()[0].is_Add and f.as_base_exp()[1].is_Integer]
    sums = [f for f in sums if depends(f, x) and f.as_base_exp()[1] > 0]
    rest = expr / Mul(*sums)
    terms = [coefficient * function * rest for function, coefficient in collect(Mul(*sums), [x], context).items()]
    return terms if len(terms) > 1 else list(Add.make_args(expr))


def simplest(value: Expr, context: Context) -> Expr:
    """The shortest of several forms. A rational function is factored even if that takes a little longer to write."""
    value = cancel_gammas(simplified(value, context) if value.is_Mul else value)
    expanded = _expanded(value)
    factors = shortest(in_factors(value, context), in_factors(expanded, context))
    if value.has(log, polygamma):
        collected = _by_functions(_expanded(tidy(value, context)), context)
        return collected if length(collected) <= length(best := shortest(factors, value)) + 2 else best
    best = shortest(factors, value, expanded, _under_one_power(factors, context))
    return factors if value.is_rational_function() and length(factors) <= length(best) + 1 else best


def _expanded(expr: Expr) -> Expr:
    return expr.expand(power_exp=False, power_base=False, log=False)


def _by_functions(expanded: Expr, context: Context) -> Expr:
    """With one coefficient for each digamma function, and one logarithm for each coefficient: p log(p/q)."""
    terms = combined(term.as_independent(log, polygamma, as_Add=False)[::-1] for term in Add.make_args(expanded))
    rest, products = terms.pop(S.One, S.Zero), defaultdict[Expr, Expr](lambda: S.One)
    others = {}
    for function, coefficient in ((function, neat(c, context)) for function, c in terms.items()):
        if isinstance(function, log):
            shared = next((c for c in products if (c + coefficient).expand() == 0), coefficient)
            products[shared] *= function.args[0] ** (1 if shared == coefficient else -1)
        else:
            others[function] = coefficient
    logarithms = (_logarithm(coefficient, product, context) for coefficient, product in products.items())
    multiples = ((*coefficient.as_content_primitive(), f) for f, coefficient in (*logarithms, *others.items()))
    return Add(*(number * assembled({f: c}, context) for number, c, f in multiples), _in_groups(rest, context))


def _logarithm(coefficient: Expr, product: Expr, context: Context) -> tuple[Expr, Expr]:
    """log(a/b) rather than -log(b/a), and -log b rather than log(1/b)."""
    above, below = product.as_numer_denom()
    is_turned = below != 1 and (above == 1 or sign_of(coefficient, context) == -1)
    return (log(1 / product), neat(-coefficient, context)) if is_turned else (log(product), coefficient)


def _in_groups(terms: Expr, context: Context) -> Expr:
    """With the terms of its numerator that share symbols factored together: ((m - μ)² + v) / w."""
    above, below = terms.as_numer_denom()
    groups: list[Expr] = []
    for term in Add.make_args(above.expand()):
        linked = [group for group in groups if free_variables(group) & free_variables(term)]
        groups = [*(group for group in groups if group not in linked), Add(term, *linked)]
    return shortest(neat(terms, context), Add(*(neat(group, context) for group in groups)) / below)


def _under_one_power(product: Expr, context: Context) -> Expr:
    """(b / (b - t))^a for b^a (b - t)^(-a)."""
    bases: dict[Expr, Expr] = defaultdict(lambda: S.One)
    rest = S.One
    for base, exponent, _ in Powers.of(product, context):
        if exponent.is_Integer or base == E or sign_of(base, context) != 1:
            rest *= base**exponent
        else:
            side = -1 if exponent.could_extract_minus_sign() else 1
            bases[side * exponent] *= base**side
    merged = ((in_factors(base, context), exponent) for exponent, base in bases.items())
    return rest * Mul(
        *((1 / base) ** -power if base.as_numer_denom()[0] == 1 else base**power for base, power in merged)
    )
