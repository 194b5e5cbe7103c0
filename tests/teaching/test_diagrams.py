"""Plate diagrams: what they show, and that nothing in them collides."""

from itertools import combinations

import numpy as np
import pytest

from derivations import InputError, notation, solve
from derivations.inference.core.problem import pose
from derivations.teaching.figures.graph.diagram import diagram_of
from derivations.teaching.figures.graph.graph import Kind, graph_of
from derivations.teaching.figures.plots import plot

MIXTURE = "w ~ Dirichlet(alpha); lambda[k] ~ Gamma(a, b); z_n ~ Categorical(w); x_n ~ Poisson(lambda[z_n])"
MODELS = [
    MIXTURE,
    "x ~ Bernoulli(theta)",
    "x ~ Normal(mu_1, v); y ~ Normal(mu_2, v); observed x, y",
    "y_n ~ Normal(mu[g_n, h_n], v)",
    "a[k] ~ Normal(0, s); b[j] ~ Normal(0, t); c[k, j] ~ Normal(a[k] + b[j], u); y_n ~ Normal(c[g_n, h_n], v)",
    "w ~ Dirichlet(alpha); Lambda[k] ~ Wishart(nu, W); mu[k] ~ MVN(m, precision=beta*Lambda[k]);"
    "z_n ~ Categorical(w); x_n ~ MVN(mu[z_n], precision=Lambda[z_n])",
    "intercept ~ Normal(0, 1); height_n ~ Normal(intercept + slope*age_n + b*u_n + c*t_n, noise); known age, u, t",
]


def test_nodes_arrows_and_plates_are_those_of_the_model():
    graph = graph_of(pose(MIXTURE).model)
    names = [notation.spelt(node.name) for node in graph.nodes]
    kinds = {kind: {name for name, node in zip(names, graph.nodes, strict=True) if node.kind is kind} for kind in Kind}
    assert kinds == {Kind.OBSERVED: {"x_n"}, Kind.HIDDEN: {"w", "λ_k", "z_n"}, Kind.FIXED: {"α", "a", "b"}}
    arrows = {f"{names[parent]}>{names[child]}" for parent, child in graph.arrows}
    assert arrows == {"α>w", "a>λ_k", "b>λ_k", "w>z_n", "z_n>x_n", "λ_k>x_n"}
    plates = {str(plate.size): {names[member] for member in plate.members} for plate in graph.plates}
    assert plates == {"K": {"λ_k"}, "N": {"z_n", "x_n"}}


@pytest.mark.parametrize("model", MODELS)
def test_nothing_collides(model):
    graph = graph_of(pose(model).model)
    diagram = diagram_of(graph, 6)
    assert not any(first.box.meets(second.box) for first, second in combinations(diagram.shapes, 2))
    for start, end in diagram.arrows:
        points = np.linspace(start, end, 50)[1:-1]
        for shape in diagram.shapes:
            assert np.hypot(*((points - shape.centre) / (shape.width, shape.height)).T).min() > 1
        assert not any(frame.label.holds(point) for frame in diagram.frames for point in points)
    for plate, frame in zip(graph.plates, diagram.frames, strict=True):
        for place, shape in enumerate(diagram.shapes):
            is_inside = frame.box.holds(shape.box[:2]) and frame.box.holds(shape.box[2:])
            assert is_inside if place in plate.members else not frame.box.meets(shape.box)
    for (first, one), (second, other) in combinations(zip(graph.plates, diagram.frames, strict=True), 2):
        assert one.box.meets(other.box) == bool(first.members & second.members)


def test_solve_draws_the_diagram_where_there_is_no_fit(tmp_path):
    solve(MODELS[2], show="model", plot=tmp_path / "two.svg")
    expected = plot("graph", pose(MODELS[2]), "two").image("svg")
    assert expected[:2000] in (tmp_path / "two.svg").read_bytes()


def test_the_plots_of_one_sample_are_refused():
    with pytest.raises(InputError, match="ask for 'graph'"):
        plot("posterior", pose(MIXTURE), "figure")
