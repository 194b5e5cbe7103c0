"""Data by name, labels, and the state of an iterative method."""

import pytest
from click.testing import CliRunner
from sympy import Rational

from derivations import InputError
from derivations.cli import derive
from derivations.inference.core.problem import pose
from derivations.inference.core.worked_setting import stated
from derivations.teaching.notes.model_block import read_block
from derivations.teaching.pages.arguments import as_sources
from render.document import Listing

TWO = "x ~ Normal(mu_1, v); y ~ Normal(mu_2, v)"
GROUPS = "y_n ~ Normal(mu[g_n], v)"
CLASSES = "c_n ~ Categorical(w); x_n ~ Normal(mu[c_n], v)"
MIXTURE = "z_n ~ Categorical(w); x_n ~ Normal(mu[z_n], v[z_n])"
VECTORS = "z_n ~ Categorical(w); x_n ~ MultivariateNormal(mu[z_n], Sigma[z_n])"
GIBBS = "w ~ Dirichlet(alpha); r[k] ~ Gamma(2, 1); z_n ~ Categorical(w); x_n ~ Poisson(r[z_n])"
ROWS = "[1,2],[3,4],[5,7]"


def by_name(values):
    return {str(name): value for name, value in values.items()}


@pytest.mark.parametrize("data", [{"x": "1,2,3", "y": "4,5"}, {"x": "1,2,3", "": "4,5"}, "x,y\n1,4\n2,5\n3,\n"])
def test_samples_may_differ_in_size(data):
    problem = pose(TWO, data)
    assert problem.has_data
    assert by_name(problem.values) == {"x": (1, 2, 3), "y": (4, 5), "N": 3, "M": 2}


def test_a_table_gives_observed_variables_and_knowns():
    problem = pose("c_n ~ Categorical(w); y_n ~ Poisson(r[c_n]*t_n); known t", "Y,note,c,t (h)\n3,a,2,1\n0,b,1,5\n")
    assert by_name(problem.values) == {"y": (3, 0), "c": (2, 1), "t": (1, 5), "N": 2, "K": 2}


@pytest.mark.parametrize(
    ("cells", "numbers", "names"),
    [
        ("trt ctrl trt", (2, 1, 2), ("ctrl", "trt")),
        ("site10 site2 Site3", (3, 1, 2), ("site2", "Site3", "site10")),
        ("aa Aa AA", (3, 2, 1), ("AA", "Aa", "aa")),
        ("e\u0301 \xe9 a", (2, 2, 1), ("a", "\xe9")),
        ("0 2 1", (1, 3, 2), ("0", "1", "2")),
        ("330 308 330", (2, 1, 2), ("308", "330")),
        ("10 2.5 -1", (3, 2, 1), ("-1", "2.5", "10")),
        ("1 3 1", (1, 3, 1), None),
        ("1.0 2.0 1", (1, 2, 1), None),
    ],
)
def test_the_labels_of_a_table_are_numbered_in_sorted_order(cells, numbers, names):
    problem = pose(GROUPS, "g,y\n" + "".join(f"{cell},{n}.5\n" for n, cell in enumerate(cells.split())))
    values = by_name(problem.values)
    assert (values["g"], values["K"]) == (numbers, max(numbers))
    assert by_name(problem.label_names).get("g[n]") == names
    assert any("sorted order" in str(sentence) for sentence in stated(problem)) == bool(names)


def test_labels_of_one_range_are_numbered_together_and_others_apart():
    table = "g,h,y\nb,c,1\na,b,2\n"
    together, apart = (by_name(pose(f"y_n ~ Normal(a[g_n] - {b}[h_n], 1)", table).values) for b in "ab")
    assert (together["g"], together["h"], together["K"]) == ((2, 1), (3, 2), 3)
    assert (apart["h"], apart["K"], apart["J"]) == ((2, 1), 2, 2)


def test_labels_in_python_may_hold_blanks():
    problem = pose(GROUPS, as_sources({"y": [1, 2, 3], "g": ["low dose", "high dose", "low dose"]}, "data"))
    assert by_name(problem.values)["g"] == (2, 1, 2)


def test_the_state_is_apart_from_the_values_and_one_number_stands_for_a_list():
    problem = pose(MIXTURE, "1,2,3", start={"mu": "4,7", "v": "1", "w": "1/2"})
    assert by_name(problem.state) == {"w": (Rational(1, 2),) * 2, "mu": (4, 7), "v": (1, 1)}
    assert by_name(problem.values) == {"x": (1, 2, 3), "N": 3, "K": 2}
    assert "present values" in str(list(stated(problem))[-1])


def test_weights_that_a_program_rounded_add_up_to_one():
    problem = pose(MIXTURE, start=as_sources({"w": [1 / 3] * 3}, "start"))
    assert by_name(problem.state)["w"] == (Rational(1, 3),) * 3


@pytest.mark.parametrize(
    ("written", "second"), [("[1,0],[0,1]", ((1, 0), (0, 1))), ("[1,0],[0,1],[2,1],[1,2]", ((2, 1), (1, 2)))]
)
def test_the_matrices_of_the_components_stand_one_below_the_other(written, second):
    state = by_name(pose(VECTORS, ROWS, start={"Sigma": written, "mu": "[0,0],[3,3]"}).state)
    assert state == {"mu": ((0, 0), (3, 3)), "Sigma": (((1, 0), (0, 1)), second)}


def test_each_component_may_have_a_row_of_probabilities():
    problem = pose("z_n ~ Categorical(w); x_n ~ Categorical(t[z_n])", "1,3", start={"t": "[1,0,0],[0,1/2,1/2]"})
    assert by_name(problem.values) == {"K": 2, "J": 3, "x": (1, 3), "N": 2}


def test_a_state_must_meet_the_conditions_at_every_one_of_many_rows():
    model, table = (
        "y_n ~ Poisson(a[g_n] + b*t_n); known t",
        "g,t,y\n" + "".join(f"{n % 2 + 1},{n},1\n" for n in range(2000)),
    )
    assert pose(model, table, start={"a": "1998,1999", "b": "-1"}).has_data
    with pytest.raises(InputError, match="--from: the model needs"):
        pose(model, table, start={"a": "1999,1998", "b": "-1"})


def test_a_group_may_be_empty():
    assert by_name(pose(GROUPS, "1,2", values={"g": "1,1", "K": "3"}).values)["K"] == 3


@pytest.mark.parametrize(
    ("model", "data", "values", "start", "cause"),
    [
        (TWO, {"x": "1", "y": "2", "visits": "3"}, {}, {}, "no visits"),
        (TWO, {"x": "1", "y": "2", "v": "3"}, {}, {}, "v is not observed"),
        (TWO, {"x": "1"}, {}, {}, "y is observed, but has no data"),
        (f"{TWO}; observed x", "1,2,3", {}, {}, "name each list"),
        (CLASSES, {"c": "1,2", "x": "1,2,3"}, {}, {}, "c has 2 values and x has 3"),
        (CLASSES, {"c": "1,3", "x": "1,2"}, {"K": "2"}, {}, "label 3, but K is 2"),
        (GROUPS, "1,2,3", {"g": "1,2"}, {}, "2 values are given, but N is 3"),
        (GROUPS, "1,2", {"g": "0,1"}, {}, "label 0"),
        (GROUPS, "1,2", {"g": "1,1.5"}, {}, "label 1.5"),
        (GROUPS, "1,2", {"g": "1,100000000"}, {}, "at most 1,000 groups"),
        (GROUPS, "1,2", {"g": "a,b", "K": "3"}, {}, "2 different labels, but K is 3"),
        (GROUPS, "g,y\nctrl,1\nCtrl.,2\n", {}, {}, "'Ctrl.' and 'ctrl'"),
        (GROUPS, "g,y\na,1\nNA,2\n", {}, {}, "line 3"),
        ("x ~ Poisson(a); t ~ Exponential(a)", {"x": "1", "t": "2,-1"}, {}, {}, "observation 2 of t is -1"),
        ("p_j ~ Beta(1, 1); y_j ~ Binomial(m_j, p_j); known m", "3,3", {"m": "4,2"}, {}, "observation 2 is 3"),
        (MIXTURE, "1,2", {"K": "3"}, {"mu": "1,2"}, "2 values are given, but K is 3"),
        (MIXTURE, "1,2", {"K": "101"}, {}, "from 1 to 100"),
        (MIXTURE, "1,2", {}, {"w": "0.5,0.6"}, "--from: the model needs"),
        (MIXTURE, "1,2", {}, {"v": "1,0"}, "--from v: 0 is not allowed"),
        (MIXTURE, "1,2", {"v": "1"}, {"v": "1"}, "v is not an unknown"),
        (MIXTURE, "1,2", {}, {"muu": "1"}, "did you mean mu"),
        (GIBBS, "1,2", {"alpha": "1,1"}, {"z": "1,3"}, "label 3, but K is 2"),
        (GIBBS, "1,2", {"alpha": "1,1"}, {"z": "0,1"}, "--from z: 0"),
        (GIBBS, "1,2", {"alpha": "1,1"}, {"z": "1,2,1"}, "3 values are given, but N is 2"),
        (VECTORS, ROWS, {}, {"Sigma": "[1,0],[0,1],[1,2],[2,1]"}, "positive definite"),
        (
            VECTORS,
            ROWS,
            {},
            {"w": "0.5,0.5", "mu": "[1,1],[2,2],[3,3]"},
            "K is 2, but the number of values of mu_k is 3",
        ),
        (VECTORS, ROWS, {}, {"mu": "[1,1,1],[2,2,2]"}, "sizes disagree"),
    ],
)
def test_numbers_that_do_not_fit_are_refused(model, data, values, start, cause):
    with pytest.raises(InputError) as caught:
        pose(model, data, values=values, start=start)
    assert cause in str(caught.value)


def test_a_block_names_its_samples_and_the_next_changes_one(tmp_path):
    def block(text, before=None):
        return read_block(Listing(text, language="derive", line=1), tmp_path / "chapter.md", before).question

    first = block(f"model: {TWO}\ndata: x=1,2\ndata: y=3\nfrom: v=2, mu_1=0")
    problem = block("data: y=4,5,6\nfrom: v=3", first).posed()
    assert by_name(problem.values) == {"x": (1, 2), "y": (4, 5, 6), "N": 2, "M": 3}
    assert by_name(problem.state) == {"mu_1": 0, "v": 3}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--data x=1,2 --data y=3 --from w=1", "--from w: the model has no w"),
        ("--data 1,2 --data 3", "twice without a name"),
        ("--code --format json", "cannot go with --format json"),
    ],
)
def test_the_options_reach_the_problem(options, cause):
    result = CliRunner().invoke(derive, ["solve", TWO, *options.split()])
    assert (result.exit_code, cause in result.output) == (2, True)
