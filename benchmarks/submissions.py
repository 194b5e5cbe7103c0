"""Writes a class's working for exam.toml. Each student has a variant of their own."""

import json
from pathlib import Path
from typing import Any


def coin(question: dict[str, Any], slip: int) -> str:
    heads, n = sum(question["data"]), len(question["data"])
    tails, (a, b) = n - heads, (int(question["set"][name]) for name in "ab")
    return rf"""(a) The log-likelihood is
$$\ell(\theta) = \log(\theta^{{{heads}}} (1-\theta)^{{{tails}}})
= {heads} \log\theta + {tails + slip} \log(1-\theta).$$
Then $\ell'(\theta) = \frac{{{heads}}}{{\theta}} - \frac{{{tails + slip}}}{{1-\theta}} = 0$,
so $\hat\theta = {heads}/{n + slip}$.

(b) The posterior is $\mathrm{{Beta}}({a + heads}, {b + tails})$, whose mean is ${a + heads}/{a + b + n}$.

(c) The mode is ${a + heads - 1}/{a + b + n - 2}$."""


def counts(question: dict[str, Any], slip: int) -> str:
    total, n, (a, b) = sum(question["data"]), len(question["data"]), (int(question["set"][name]) for name in "ab")
    return rf"""$$p(\lambda \mid D) \propto \lambda^{{{total}}} e^{{-{n}\lambda}} \lambda^{{{a - 1}}} e^{{-{b}\lambda}}
= \lambda^{{{total + a - 1}}} e^{{-{n + b + slip}\lambda}}$$
So the posterior mean is ${total + a}/{n + b + slip}$."""


def die(question: dict[str, Any], slip: int) -> str:
    totals = [int(alpha) + question["data"].count(k) for k, alpha in enumerate(question["set"]["alpha"], 1)]
    return f"The posterior mean is $({', '.join(f'{total}/{sum(totals) + slip}' for total in totals)})$."


def normal(question: dict[str, Any], slip: int) -> str:
    data = question["data"]
    mean = sum(data) / len(data)
    spread = (sum((x - mean) ** 2 for x in data) / (len(data) - slip)) ** 0.5
    return rf"$\hat\mu = \bar x \approx {mean:.4f}$ and $\hat\sigma \approx {spread:.4f}$."


def waiting(question: dict[str, Any], slip: int) -> str:
    total, n = round(sum(question["data"]), 6), 1 if slip else len(question["data"])
    return rf"""$$\ell(\lambda) = \log(\lambda^{{{len(question["data"])}}} e^{{-{total}\lambda}})
= {n} \log\lambda - {total}\lambda$$
Then $\ell'(\lambda) = {n}/\lambda - {total} = 0$, so $\hat\lambda = {n}/{total}$."""


def write_class(key: Path, folder: Path, size: int) -> dict[str, bool]:
    """Every second student slips in one question. Returns whether each student's working is right."""
    folder.mkdir()
    for number, variant in enumerate(json.loads(key.read_text(encoding="utf-8"))["variants"][:size]):
        answers = (
            f"## Question {place + 1}\n\n{working(question, int(number % 10 == 2 * place + 1))}"
            for place, (working, question) in enumerate(
                zip((coin, counts, die, normal, waiting), variant["questions"], strict=True)
            )
        )
        (folder / f"s{number}.md").write_text("\n\n".join([f"Variant {variant['id']}", *answers]), encoding="utf-8")
    return {f"s{number}": number % 2 == 0 for number in range(size)}
