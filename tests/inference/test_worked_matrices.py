"""Vectors and matrices in the worked example and in the reply."""

import numpy as np
import pytest
from msgspec.structs import replace
from sympy import Gt, Rational, Sum

from derivations import notation
from derivations.columns import rows_of
from derivations.inference.core.board import UnverifiedStepError
from derivations.inference.core.example import Example
from derivations.inference.core.problem import pose
from derivations.inference.core.worked_matrices import confirm_matrix
from derivations.proof.derivation import Display
from derivations.teaching.pages.reply import result_json
from derivations.terms.matrices import Determinant, Dot, Inverse, Matrix, Stack, Transpose
from derivations.terms.symbols import vector

LABEL = "example.from_data"


class Sample:
    """The mean and the covariance of some rows, as a derivation would define them."""

    def __init__(self, rows):
        rows = np.array(rows, dtype=float)
        problem = pose("x ~ MultivariateNormal(mu, Sigma)", str(rows[:2].tolist())[1:-1])
        model = problem.model
        x, each, size = model.observation.variate, model.observations, model.size
        values = {**problem.values, x.base: rows_of(rows), size: Rational(len(rows))}
        self.example = Example(replace(problem, values=values))
        dimension = x.shape[0]
        self.mean, self.cov = x.named(vector("xbar")), Matrix(vector("S"), dimension, dimension, "symmetric")
        self.design = Matrix(vector("X"), size, dimension)
        self.context = model.context.defining(
            {
                self.mean: Sum(x, each) / size,
                self.cov: Sum(Dot(x - self.mean, Transpose(x - self.mean)), each) / size,
                self.design: Stack(Transpose(x), each),
            }
        )

    def fix(self, name):
        return self.example.fix(name, self.context, LABEL)

    def work(self, name, formula, *conditions):
        return self.example.fix(name, self.context.defining({name: formula}), LABEL, conditions)

    @property
    def lines(self):
        assert not self.example.refused
        return [line for part in self.example.parts([""]) for line in lines_of(part)]


def lines_of(part):
    if isinstance(part, Display):
        return [f"{step.claim.sign} {notation.text(step.claim.right)}" for step in part.steps]
    return [part.key]


def test_short_fractions_are_shown_and_later_put_into_a_formula():
    sample = Sample([[1, 0], [2, 2], [4, 1]])
    mean, _ = sample.fix(sample.mean), sample.fix(sample.cov)
    sample.work(sample.mean.named(vector("b")), Dot(Inverse(sample.cov), sample.mean))
    assert sample.lines[:4] == ["= [7; 3]", "= (1/3) [7; 3]", "= [7/3; 1]", "≈ [2.333; 1.000]"]
    assert sample.lines[-2:] == ["= [14/9, 1/3; 1/3, 2/3]⁻¹ [7/3; 1]", "= [1.32; 0.84]"]
    assert (result_json(mean)["exact"], mean.value) == (["7/3", "1"], [7 / 3, 1])


def test_one_dimension_still_gives_lists():
    sample = Sample([[1], [2]])
    assert [result_json(sample.fix(name))["exact"] for name in (sample.mean, sample.cov)] == [["3/2"], [["1/4"]]]


def test_a_singular_matrix_breaks_the_condition():
    sample = Sample([[1, 2], [2, 4], [4, 8]])
    found = sample.work(sample.cov.named(vector("P")), Inverse(sample.cov), Gt(Determinant(sample.cov), 0))
    assert (found.value, found.note.key) == (None, "matrix_numbers.fails")


def test_a_large_mean_gets_the_digits_that_the_data_support():
    sample = Sample([[1e6 + 0.1234567, 1], [1e6 + 0.2, 2], [1e6 + 0.4, 4]])
    sample.fix(sample.mean)
    assert sample.lines[-1] == "≈ [1000000.24; 2.333]"


def test_what_is_too_large_to_print_is_judged_and_the_data_are_passed_over():
    rows = np.random.default_rng(0).normal(size=(150, 7)).round(3)
    sample = Sample(rows)
    assert sample.fix(sample.design).value is None
    assert sample.fix(sample.cov).value == pytest.approx(np.cov(rows.T, bias=True))
    assert sample.lines == ["matrix_numbers.unprinted"]
    with pytest.raises(UnverifiedStepError):
        confirm_matrix(sample.example.board(sample.context), sample.cov, rows_of(np.cov(rows.T)))


def test_a_very_large_matrix_is_judged_by_its_sums():
    rows = np.random.default_rng(0).normal(size=(20, 51)).round(3)
    sample = Sample(rows)
    sample.fix(sample.cov)
    assert sample.lines == ["matrix_numbers.summed"]
    with pytest.raises(UnverifiedStepError):
        confirm_matrix(sample.example.board(sample.context), sample.cov, rows_of(np.cov(rows.T)))


def test_the_settings_are_shown_as_matrices():
    problem = pose("x ~ MultivariateNormal(mu, Sigma); known Sigma", "[1,2],[3,0.5]", values={"Sigma": "[2,0],[0,1]"})
    data, settings = Example(problem).setting()
    assert [notation.text(row) for row in data.gaps["data"]] == ["[1; 2]", "[3; 0.5]"]
    assert "𝚺 = [2, 0; 0, 1]" in map(notation.text, settings.gaps["settings"])


@pytest.mark.parametrize("mean", [1e6, 1e10])
def test_a_fit_to_columns_with_large_means_is_confirmed_or_else_unchecked(mean):
    noise = np.random.default_rng(0).normal(size=(600, 3)).round(2)
    rows = np.column_stack([np.ones(600), mean + noise[:, 0], 1e-7 * noise[:, 1]])
    response = mean + noise.sum(axis=1)
    texts = [str(array.tolist())[1:-1] for array in (response, rows)]
    problem = pose("y_n ~ Normal(w^T*x_n, 1); known x", texts[0], values={"x": texts[1]})
    (x,), (w,), model = problem.model.knowns, problem.model.unknowns, problem.model
    design, y = Stack(Transpose(x), model.observations), Stack(model.observation.variate, model.observations)
    fit = Dot(Inverse(Dot(Transpose(design), design)), Transpose(design), y)
    found = Example(problem).fix(w, model.context.defining({w: fit}), LABEL)
    if found.value is None:
        assert mean > 1e8 and "is unchecked" in found.note.gaps["why"]
    else:
        slopes = np.linalg.lstsq(np.column_stack([np.ones(600), noise[:, :2]]), noise.sum(axis=1))[0][1:]
        assert found.value[1:] == pytest.approx(slopes * [1, 1e7], rel=1e-6)
