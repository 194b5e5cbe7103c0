import re
import shutil
import subprocess

import pytest
from sympy import Integral, Product, Sum, Tuple, beta, exp, expand, gamma, log, pi, sqrt, symbols

from derivations.notation import Line, latex, lines, text, width
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Terms

a, b, n, v, N, theta = symbols("a b n v N theta")
x = vector("x")
cubic = expand((a + b + N) ** 3)
kernel = theta ** (N + a - 1) * (1 - theta) ** (N + b - 1)
LONG = [
    cubic,
    cubic / (N + 1),
    a / cubic,
    sqrt(cubic),
    log(cubic),
    exp(-Sum(expand((x[n] - a - b) ** 2), (n, 1, N)) / (2 * v)),
    Integral(Factors(gamma(a + b) / gamma(a) / gamma(b), kernel, kernel), (theta, 0, 1)),
    Product(exp(-((x[n] - a) ** 2) / (2 * v)) / sqrt(2 * pi * v), (n, 1, N)) / beta(a, b),
    Tuple(*range(100, 115)),
]


def test_a_short_formula_is_one_line():
    assert lines(kernel, 30) == [Line(latex(kernel), text(kernel), width(kernel))]


def test_terms_part_before_factors():
    broken = lines(Terms(kernel, -kernel), 14)
    assert [line.text for line in broken] == [text(kernel), f"− {text(kernel)}"]


def test_a_product_continues_with_a_cross():
    assert [line.latex for line in lines(kernel, 8)] == [r"\theta^{N + a - 1}", r"\times (1 - \theta)^{N + b - 1}"]


def test_what_cannot_break_stays_whole():
    assert [line.text for line in lines(theta**cubic, 5)] == [text(theta**cubic)]


@pytest.mark.parametrize("expr", LONG)
def test_lines_fit_and_each_is_valid_alone(expr):
    broken = lines(expr, 14)
    assert len(broken) > 1
    for line in broken:
        assert line.width <= 14
        assert line.latex.count(r"\left") == line.latex.count(r"\right")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_widths_agree_with_pdflatex(tmp_path):
    rows = [line for expr in LONG for limit in (14, 100) for line in lines(expr, limit)]
    boxes = "\n".join(rf"\setbox0\hbox{{$\displaystyle {row.latex}$}}\typeout{{WIDTH \the\wd0}}" for row in rows)
    source = tmp_path / "widths.tex"
    source.write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{boxes}\end{{document}}"
    )
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", source], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    for row, points in zip(rows, re.findall(r"WIDTH ([\d.]+)pt", run.stdout), strict=True):
        assert 0.98 < row.width / (float(points) / 10) < 1.15, row.latex
