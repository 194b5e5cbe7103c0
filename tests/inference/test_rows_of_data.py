"""Data and settings for vectors and matrices."""

import numpy as np
import pytest
from sympy import Rational

from derivations import InputError
from derivations.columns import Rows
from derivations.inference.core.problem import pose
from derivations.reading.data import bulk
from derivations.teaching.pages.arguments import as_source
from derivations.terms.symbols import name_of

NORMAL = "x ~ MultivariateNormal(mu, Sigma)"
PRIOR = f"mu ~ MultivariateNormal(m, S); {NORMAL}"
LINE = "y_n ~ Normal(w^T*x_n, v); known x"
STACKED = "y ~ MultivariateNormal(X*beta, v*I); known X"
OUTPUTS = "y_n ~ MultivariateNormal(B*x_n, Sigma); known x"
ROWS = ((1, 2), (3, 4))


class Frame:
    """As much of a data frame as is used."""

    def __init__(self, **columns):
        self.columns = columns

    def __getitem__(self, name):
        return self.columns[name]

    def __len__(self):
        return len(self.__array__())

    def __array__(self):
        return np.array(list(self.columns.values())).T


def posed(model, data=None, /, at=None, **settings):
    data, at = (None if given is None else as_source(given, "data") for given in (data, at))
    return pose(model, data, None, {name: as_source(value, name) for name, value in settings.items()}, at)


def values(*given, **settings):
    return {name_of(name): value for name, value in posed(*given, **settings).values.items()}


@pytest.mark.parametrize(
    "data",
    [
        "[1,2],[3,4]",
        "[[1,2],[3,4]]",
        "1 2; 3 4",
        "[1,2;3,4]",
        "1,2\n3,4",
        "[[1. 2.]\n [3. 4.]]",
        "array([[1, 2],\n       [3, 4]])",
        "     [,1] [,2]\n[1,]    1    2\n[2,]    3    4\n",
        "     [,1]\n[1,]    1\n[2,]    3\n     [,2]\n[1,]    2\n[2,]    4\n",
        "     a b\n[1,] 1 2\n[2,] 3 4\n",
        "   a  b\n0  1  2\n5  3  4",
        r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}",
        ",0,1\n0,1,2\n1,3,4\n",
        '"","V1","V2"\n"1",1,2\n"2",3,4\n',
        "name,x,y\nAna,1,2\nBo,3,4",
        [[1, 2], [3, 4]],
        np.array(ROWS, float),
        Frame(a=[1, 3], b=[2.0, 4.0]),
    ],
)
def test_rows_in_each_form(data):
    assert values(NORMAL, data) == {"x": ROWS, "D": 2, "N": 2}


def test_a_flat_list_is_one_observation_unless_the_dimension_is_1():
    assert values(NORMAL, "1,2,3")["x"] == ((1, 2, 3),)
    assert values(NORMAL, "1,2,3", Sigma=2) == {"x": ((1,), (2,), (3,)), "Sigma": ((2,),), "D": 1, "N": 3}
    assert values(OUTPUTS, "5,6", x=ROWS)["y"] == ((5,), (6,))


def test_one_number_is_a_constant_vector():
    assert values(PRIOR, ROWS, m=0)["m"] == (0, 0)
    assert values(PRIOR, m=1, D=3) == {"m": (1, 1, 1), "D": 3}


def test_the_next_observation():
    problem = posed(OUTPUTS, ROWS, x=[[1, 0, 0], [1, 1, 1]], x_new=[1, 2, 4], at="7,8")
    assert (problem.at, problem.at_knowns) == ((7, 8), {problem.model.knowns[0]: (1, 2, 4)})


def test_matrices_as_observations():
    matrices = (((2, 1), (1, 2)), ((1, 0), (0, 1)))
    assert values("S ~ Wishart(3, V)", matrices) == {"S": matrices, "D": 2, "N": 2}


@pytest.mark.parametrize(
    ("table", "headings"),
    [
        ("y,x1,x2\n5,1,2\n6,3,4", ("x1", "x2")),
        ("x_10,age,y,x_9\n2,0,5,1\n4,0,6,3", ("x_9", "x_10")),
        ("id,name,date,a,y,b\n7,Ana,2020-01-05,1,5,2\n9,Bo,2020-02-05,3,6,4", ("a", "b")),
        (Frame(y=[5, 6], a=[1, 3], b=[2, 4]), ("a", "b")),
    ],
)
def test_one_table_holds_the_response_and_the_design(table, headings):
    assert values(LINE, table) == {"y": (5, 6), "x": ROWS, "D": 2, "N": 2}
    assert values(STACKED, table) == {"y": ((5, 6),), "X": ROWS, "D": 2, "M": 2, "N": 1}
    assert list(posed(LINE, table).headings.values()) == [headings]


def test_columns_of_other_names_are_no_part_of_the_design():
    found = values("y_n ~ Normal(w^T*x_n, v/r_n); known x, r", "r,a,y,b\n7,1,5,2\n8,3,6,4")
    assert (found["x"], found["r"]) == (ROWS, (7, 8))
    assert values(OUTPUTS, "y1,a,y2,b\n5,1,6,2\n7,3,8,4")["x"] == ROWS
    assert values(LINE, "5,6", x="y,a,b\n5,1,2\n6,3,4")["x"] == ROWS


@pytest.mark.parametrize(
    ("model", "data", "settings", "cause"),
    [
        (NORMAL, ROWS, {"Sigma": [[1, 2], [2, 1]]}, "Sigma must be positive definite"),
        (NORMAL, ROWS, {"Sigma": "[0.1,0.3],[0.3,0.9]"}, "Sigma must be positive definite"),
        (NORMAL, None, {"Sigma": np.ones((40, 40))}, "Sigma must be positive definite"),
        (NORMAL, ROWS, {"Sigma": [[2, 1], [0, 2]]}, "not symmetric: row 1, column 2 is 1"),
        (NORMAL, None, {"Sigma": np.tri(40)}, "not symmetric: row 1, column 2 is 0"),
        (NORMAL, ROWS, {"Sigma": np.eye(3)}, "each observation has 2 entries, but Sigma is 3 × 3"),
        (NORMAL, ROWS, {"Sigma": 2}, "Sigma is 1 × 1"),
        (NORMAL, ROWS, {"Sigma": "1,0,0,1"}, "square"),
        (NORMAL, ROWS, {"at": "1,2,3"}, "--at has 3 entries"),
        (NORMAL, ROWS, {"mu": ROWS}, "mu is a vector"),
        (NORMAL, "1 2\n3 4\n5", {}, "line 3 has 1"),
        (NORMAL, "[1,2],[3]", {}, "row 2 has 1"),
        (NORMAL, "a,b\n1,2\n3,", {}, r"missing \(line 3, column 'b'"),
        (NORMAL, "a,b,c\n1,2,\n3,4,", {}, r"missing \(line 2, column 'c'"),
        (NORMAL, list(range(101)), {}, "at most 100"),
        ("x ~ MultivariateNormal(mu, diag(s))", ROWS, {"s": "-1,-2"}, "must be positive"),
        ("S ~ Wishart(3, V)", "[2,1],[1,2],[1,2],[2,1]", {}, "observation 2 must be positive definite"),
        ("S ~ Wishart(k, V)", "[2,1],[1,2]", {"k": 1}, "D − 1 < k"),
        ("x ~ Normal(mu, Sigma)", ROWS, {}, "write MultivariateNormal"),
        (LINE, "1,2,3", {"x": ROWS}, "observations is 3, but the number of values of x_n is 2"),
        (LINE, "1,2", {"x": ROWS, "x_new": "1,2,3"}, "each x_n has 2 entries, but x_new has 3"),
        (LINE, "y,x,x2\n1,2,4\n3,4,16", {}, "'x' may or may not be part of x"),
        (LINE, "y,const,x1\n1,1,4\n3,1,16", {}, "'const' may or may not be part of x"),
        (LINE, "1,2,3\n4,5,6", {}, "head the columns y, x1"),
        (OUTPUTS, "p,q,a,b\n1,2,3,4\n5,6,7,8", {}, "does not tell the columns of y from those of x"),
        (STACKED, "1,2,3", {"X": ROWS}, "rows of X is 2, but each observation has 3"),
    ],
)
def test_refusals(model, data, settings, cause):
    with pytest.raises(InputError, match=cause):
        posed(model, data, **settings)


def test_an_asymmetry_of_rounding_is_taken_out():
    (_, above), (below, _) = values(NORMAL, Sigma=[[1, 0.3], [0.1 + 0.2, 1]])["Sigma"]
    assert above == below == Rational(3, 10)


TABLE = np.random.default_rng(0).normal(size=(600, 3)).round(4)


def saved(separator=",", point="."):
    rows = ([f"Ana {n}", *(str(number).replace(".", point) for number in row)] for n, row in enumerate(TABLE))
    return "\n".join(map(separator.join, [["name", "y", "a", "b"], *rows]))


@pytest.mark.parametrize("text", [saved(), saved(";", ","), saved("\t")], ids=["commas", "semicolons", "tabs"])
def test_a_long_table_is_read_into_an_array(text, monkeypatch):
    ordinary = values(LINE, text)
    monkeypatch.setattr(bulk, "_LONG", 0)
    assert isinstance(bulk.listed_in_floats(text, in_rows=False).table.columns[1], bulk.Cells)
    assert values(LINE, text) == ordinary
    assert np.array_equal(ordinary["x"].floats, TABLE[:, 1:])


@pytest.mark.parametrize(
    ("last", "cause"),
    [("Bo,1,,3", "line 602"), ("Bo,1,nan,3", "line 602"), ("Bo,1,2,3,4", "line 602"), ("Total,1,2,3", "'Total'")],
)
def test_a_fault_far_down_a_long_table(last, cause, monkeypatch):
    monkeypatch.setattr(bulk, "_LONG", 0)
    with pytest.raises(InputError, match=cause):
        posed(LINE, f"{saved()}\n{last}")


@pytest.mark.parametrize("data", [TABLE, TABLE.tolist(), TABLE.astype(np.float32)], ids=["array", "lists", "single"])
def test_a_large_array_stays_one(data):
    rows = values(NORMAL, data)["x"]
    assert isinstance(rows, Rows)
    assert np.array_equal(rows.floats, TABLE)
