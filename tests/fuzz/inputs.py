"""Strategies for what users write: formulas, pages, models, data and answers."""

import json
import re
import shutil
import tomllib
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import strategies as st

from derivations import exam
from derivations.exams.key import record
from tests.fuzz.writing import MARKUP, Grammar, damaged, one_in, varied, words

ROOT = Path(__file__).parents[2]


def _read(*patterns):
    return [path.read_text("utf-8") for pattern in patterns for path in sorted(ROOT.glob(pattern))]


LATEX = Grammar(
    r"""x y n k i \theta \lambda \sigma N x_i \theta_k 0 1 2 0.5 10 -1 e \pi \infty \bar{x} \hat\theta X Y \dots
    A \Sigma \mathbf{x} \mathbf{w} I z_{nk} q(z)""",
    r"""@+@ @-@ @␣@ @/@ (@) {@}^{@} x_{@} \frac{@}{@} \sqrt{@} \sqrt[@]{@} \log(@) e^{@} (@)! |@| \binom{@}{@}
    \Gamma(@) B(@,@) \sum_{i=@}^{@}@ \prod_{k=1}^{@}@ \sum_{@}@ \sum_{i=1}^n␣@ \int_{@}^{@}@\,dx \int␣@\,d\theta
    \frac{d}{dx}@ f(@) f'(@) \frac{\partial␣@}{\partial␣@} \lim_{x\to␣@}@ E[@] E[@|@] Var(@) Cov(@,@) p(@|@) P(@=@)
    \max(@,@) \mathbb{1}[@<@] [@]_{@}^{@} N(@|@,@) Beta(@,@) @+\dots+@ @\cdots␣@ \lfloor␣@\rfloor @\pm␣@ @^T@
    \begin{cases}@&@>@\\@&\text{else}\end{cases} (@)^{-1} (@)^\top \mathrm{tr}(@) \det(@) \|@\|^2 \nabla_{@}@
    \begin{pmatrix}@&@\\@&@\end{pmatrix} \mathrm{diag}(@) E_{@}[@] \mathrm{KL}(@\|@) H(@) \arg\max_{@}@ \Phi(@)""",
)
PLAIN = Grammar(
    "t t t a x N x_n xbar theta mu 0 1 2 0.5 -1 pi oo I 1e-9 1e30",
    """@+@ @-@ @*@ (@)/(@) (@)^(@) exp(@) log(@) sqrt(@) (@)! gamma(@) abs(@) [@,@] [[@,@],[@,@]] sum(@) max(@,@)
    @^T*@ inv(@) t[@]""",
)
NUMBERS = Grammar(
    "0 1 2 7 11 0.364 -3 1,5 .5 36% 1e-3 1e308 1e-400 1,200.5 pi e ½ ∞ N N1 a xbar theta",
    r"""@/@ @+@ @-@ @*@ (@) @^@ sqrt(@) exp(@) log(@) (@)! \frac{@}{@} @␣@ @,␣@ [@,␣@] [@␣@;␣@␣@] @% @×10^@ B(@,@)
    \binom{@}{@} sum(@) max(@,@) \begin{pmatrix}@\\@\end{pmatrix} @^T@ (@)^-1""",
)
RELATIONS = words(r"""
    @=@ @=@ @=@=@ x=@ f(x)=@ p(x|\theta)=@ @\propto␣@ @\le␣@ @\approx␣@ X\sim␣N(@,@) x\in[@,@] x>@ @=0 L(\theta)=@
    \hat\theta=@ @=@\Rightarrow␣@=@ A\in\mathbb{R}^{@\times␣@} x_i\sim\mathrm{Poisson}(@) \ell'(\lambda)=@=0
""")
SENTENCES = [
    "Let $@$ and $@$ be independent.",
    "Let $@$ be a symmetric $@ \\times @$ matrix.",
    "where $@$ is a constant and $@ > @$.",
    "The $x_i$ are i.i.d. normal with mean $@$ and variance $@$.",
    "Let $X_1, \\dots, X_n \\sim \\mathrm{Exp}(@)$.",
    "The MLE is $@$.",
    "so the posterior is $\\mathrm{Beta}(@, @)$.",
]
MODEL_FORMS = [
    "t ~ Beta(@, 2); x ~ Bernoulli(@)",
    "t ~ Gamma(shape=2, rate=@); x ~ Poisson(@)",
    "t ~ Dirichlet(@); x ~ Categorical(t)",
    "t ~ Discrete({@: 0.9, 0.8: 0.1}); x ~ Binomial(@, t)",
    "t ~ 0.5*Beta(20, @) + 0.5*Beta(3, 1); x ~ Geometric(t)",
    "x ~ Normal(@, @)",
    "x ~ Uniform(@, @)",
    "x ~ Exponential(rate=@); t > @",
    "x ~ Categorical([@, 1-t]); 0 < t < 1",
    "x ~ density(@*x^(t-1)) on 0 < x < @; t > 0",
    r"x ~ mass(\frac{t^x}{(1+t)^{x+1}}) on x = 0, 1, ...; t > @",
    "y_n ~ Normal(mean=t*u_n, var=@); known u",
    "x ~ MultivariateNormal(@, @)",
    "z_n ~ Categorical(w); x_n ~ Normal(mu[@], @)",
    "x ~ Exponential(t); y = @",
    "t ~ Flat(); x ~ Normal(t, 1); loss(t, a) = @",
]
LISTS = [
    "1, 0, 1",
    "x;y\n1,5;2\n3;4,5\n",
    "[[1, 2], [3, 4]]",
    "1:7, 0:3",
    '"","x"\n"1",0.5\n"2",1/3',
    "c(1e-3, sqrt(2))",
    "class,u,v\nA,1,0\nB,no,yes",
]
ANSWER_FORMS = words("@ @ theta=@ @=@ @≈@ Beta(@,@) N(@,@) mean␣@,␣variance␣@ (@,␣@) @±@ @␣or␣@ @␣out␣of␣@ $@$")

_DISPLAYS = [d for d in re.findall(r"\$\$(.*?)\$\$", "".join(_read("output/0*.md")), re.DOTALL) if len(d) < 400]
_SIDES = [side for display in _DISPLAYS for side in re.findall(r"&= (.*?)(?:&&|\\\\|$)", display, re.MULTILINE)]
_MODELS = re.findall(r"(?m)^model: (.*~.*)", "".join(_read("derivations/teaching/course/*.md")))
_WORKED = tomllib.loads(*_read("tests/exams/working.toml"))
_WORKING = [text for case in _WORKED.values() for _, text in case["working"]]

latex_formulas = varied(LATEX, ["@"], _SIDES, depth=3)
plain_formulas = st.one_of(PLAIN.grown(depth=3), damaged(PLAIN.grown(depth=3)))
models = varied(PLAIN, MODEL_FORMS, _MODELS, depth=1)
lists = damaged(st.sampled_from(LISTS))
_lines = st.one_of(LATEX.grown([f"$${form}$$" for form in RELATIONS]), LATEX.grown(SENTENCES, depth=1))
_good_pages = st.sampled_from([*(f"$${display}$$\n" for display in _DISPLAYS), *_WORKING * 3])
derivations = st.one_of(
    st.lists(_lines, min_size=2, max_size=4).map("\n\n".join), LATEX.grafted(_good_pages), damaged(_good_pages)
)
markup = st.one_of(
    st.lists(st.sampled_from([*MARKUP, "x", "a b c", "1"]), min_size=5, max_size=40).map("".join),
    damaged(st.sampled_from(_read("examples/*.tex", "examples/submissions/*", "examples/coin.md"))),
)
_json = st.recursive(
    st.sampled_from([None, 1, True, "markdown", "$1=1$\n", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["cells", "source"]), inner),
    max_leaves=4,
)


@st.composite
def notebooks(draw):
    """With fields of the wrong type, and then perhaps cut off or damaged as text."""
    source = markup | markup.map(lambda text: text.splitlines(keepends=True)) | _json
    cell = st.fixed_dictionaries({"cell_type": st.just("markdown") | _json, "source": source}) | _json
    text = json.dumps({"cells": draw(st.lists(cell, max_size=3) | _json), "metadata": draw(_json)})
    if draw(one_in(4)):
        return text[: draw(st.sampled_from(range(len(text))))]
    return draw(damaged(st.just(text))) if draw(one_in(3)) else text


@cache
def _question(source):
    with TemporaryDirectory() as folder:
        shutil.copy(ROOT / "examples/mail.csv", folder)
        (path := Path(folder, "exam.toml")).write_text(f"[[question]]\n{source}", encoding="utf-8")
        exam(path, output=folder, formats="md")
        return record.read_key(path.with_name("key.json").read_text("utf-8")).variants[0].questions[0]


def _typed_cases():
    (text,) = _read("tests/exams/answers_in_words.toml")
    for source, case in zip(text.split("[[question]]\n")[1:], tomllib.loads(text)["question"], strict=True):
        answers = {
            part: [text for texts in kinds.values() for text in texts] for part, kinds in case["answers"].items()
        }
        yield source.split("\n\n")[0] + f"\nask = {list(answers)}", answers
    regression = 'model = "y_n ~ Normal(w^T*x_n, 1); known x"\nask = ["mle", "mle_formula"]'
    yield (
        f"{regression}\ndata = [1, 3, 4]\nset = {{ x = [[1, 0], [1, 1], [1, 2]] }}",
        {
            "mle": ["(7/6, 1.5)", "w = [2 0; 0 3]^-1 [3; -2]", r"\frac16\begin{pmatrix} 7 \\ 9 \end{pmatrix}"],
            "mle_formula": ["(X^T X)^{-1} X^T y", "inv(X'*X)*X'*y", r"(\sum_n x_n x_n^T)^{-1} \sum_n y_n x_n"],
        },
    )


def _typed(source, answers):
    cells = {part: varied(NUMBERS, ANSWER_FORMS, good) | st.sampled_from(good) for part, good in answers.items()}
    return st.tuples(st.just(source).map(_question), st.fixed_dictionaries(cells))


def _handed_in(case):
    good = st.sampled_from([text for _, text in case["working"]])
    added = st.tuples(good, _lines, good).map("\n\n".join)
    texts = st.one_of(LATEX.grafted(good), NUMBERS.grafted(good), damaged(good), added)
    return st.tuples(st.just(case["question"]).map(_question), texts)


typed_answers = st.one_of([_typed(*case) for case in _typed_cases()])
working = st.one_of([_handed_in(case) for case in _WORKED.values() if case["working"]])
