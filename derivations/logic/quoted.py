"""The one list of theorems and definitions that a derivation may quote. No rule here proves them."""

from enum import StrEnum

from derivations.logic.theorem import Theorem, assumed
from derivations.terms.assumption import Origin
from derivations.terms.claim import Claim
from derivations.terms.context import Context


class Quotation(StrEnum):
    """Each is named by the phrase that the page gives as the reason. A quoted row is marked as given."""

    EXPECTED_COUNT = "information.expected_count"  # E[N_k] = N θ_k
    LARGE_SAMPLE = "information.large_sample"  # the variance of a regular MLE tends to the inverse information
    FAMILY_MOMENT = "matrix_moments.of_family"  # a mean or a covariance that a family of vectors or matrices declares
    TOTAL_EXPECTATION = "matrix_moments.total_expectation"  # E[θ | D] = E[E[θ | φ, D] | D]
    TOTAL_VARIANCE = "matrix_moments.total_variance"  # Var[θ | D] = E[Var[θ | φ, D] | D] + Var[E[θ | φ, D] | D]
    MATRIX_MEANS = "averaging.of_matrices"  # E[xᵀAx] = mᵀAm + tr(AS), and the means that a family of matrices declares
    MEAN_FIELD = "mean_field.optimum"  # the best factor is proportional to exp E[log p], averaged over the others
    CHANGE_OF_VARIABLE = "transformation.theorem"  # p(y) = Σ p(x) |dx/dy|, over the x that are mapped to y
    PREIMAGE = "transformation.preimage"  # p(y) = Σ p(x), over the discrete values x that are mapped to y
    BY_VALUE = "transformation.by_value"  # p(y) is the product of p(y = v) to the power 𝕀(y = v)
    INDEPENDENT_SUM = "sum.independent"  # the generating function of a sum is the product of those of its terms
    INDEPENDENT_EVENTS = "extreme.independent"  # P(max ≤ m) = P(x ≤ m)ᴺ, and P(min > m) = P(x > m)ᴺ
    DISTRIBUTION_FUNCTION = "extreme.from_function"  # a density is its derivative, and a mass function its step
    SAVAGE_DICKEY = "bayes_factor.by_savage_dickey"  # B₀₁ = p(θ₀ | D) / p(θ₀), for a null nested in the prior
    JEFFREYS_PRIOR = "information.jeffreys_prior"  # p_J(θ) ∝ √det I(θ)
    SAME_VARIABLE = "bias.same_variable"  # θ̂ = h(s) has the moments of h(s)
    LINEAR_MEAN = "bias.linearity"  # E[a + b Σ y_n] = a + b Σ E[y_n]
    INDEPENDENT_VARIANCES = "variance.independent"  # Var[a + b Σ y_n] = b² Σ Var[y_n]
    BIAS = "bias.definition"  # E[θ̂] - θ
    SQUARED_ERROR = "mse.parts"  # E[(θ̂ - θ)²] = Var[θ̂] + Bias(θ̂)²
    CRAMER_RAO = "cramer_rao.theorem"  # the least variance of an unbiased estimator is the inverse information
    CATEGORY_COUNT = "sampling_distribution.count_theorem"  # N_k ~ Binomial(N, θ_k)
    NORMAL_SCATTER = "sampling_distribution.scatter_theorem"  # Σ (x_n - x̄)²/v ~ ChiSquared(N - 1) in a normal sample
    STUDENT = "confidence_interval.student_theorem"  # √N (x̄ - μ)/s ~ StudentT(N - 1) in a normal sample


def quoted(quotation: Quotation, claim: Claim, context: Context) -> Theorem:
    """The claim, as a case of something in the list."""
    if not isinstance(quotation, Quotation):
        raise ValueError(f"{quotation} is not among the theorems that may be quoted")
    return assumed(claim, Origin.STATED, context)
