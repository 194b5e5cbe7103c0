"""``≈``: what it claims of a whole number, and that it defines nothing."""

import pytest

from derivations.proof.judge import Verdict

DEVIATION = r"""
    :s = \sqrt{\frac{1}{N} \sum_{n=1}^{N} (x_n - m)^2}
    With $N = 50$,
    :\sum_{n=1}^{N} (x_n - m)^2 = \frac{208622}{25} SIGN
    :s = \sqrt{\frac{1}{50} \cdot TOTAL}"""


def deviation(sign, total):
    return DEVIATION.replace("SIGN", sign).replace("TOTAL", total)


@pytest.mark.parametrize("sign", [r"\approx 8345", r"\approx 8344.9", r"\approx 8300", "< 9000"])
def test_a_sum_keeps_its_exact_value(checked, sign):
    page = checked(deviation(sign, r"\frac{208622}{25}"))
    assert not page.wrong
    assert page.last.judgement.verified


def test_a_rounded_value_may_be_used_later(checked):
    assert not checked(deviation(r"\approx 8345", "8345")).wrong


def test_a_miscopied_value_is_still_wrong(checked):
    page = checked(deviation(r"\approx 8345", "8435"))
    assert page.wrong == [page.last]


@pytest.mark.parametrize(
    "step",
    [
        r"\frac{208622}{25} \approx 8345",
        r"8345 \approx \frac{208622}{25}",
        r"-\frac{208622}{25} \approx -8345",
        r"\frac{14437}{3} \approx 4800",
        r"\frac{14437}{3} \approx 4810",
        r"\frac{14437}{3} \approx 5 \times 10^3",
        r"1.96 \approx 2",
    ],
)
def test_a_whole_number_holds_to_its_digits(checked, step):
    assert checked(f":Q = {step}").last.judgement.verified


@pytest.mark.parametrize(
    "step",
    [
        r"\frac{208622}{25} \approx 8346",
        r"\frac{208622}{25} \approx 8344",
        r"\frac{208622}{25} \approx -8345",
        r"\frac{14437}{3} \approx 4900",
        r"\frac{14437}{3} \approx 4820",
        r"\frac{14437}{3} \approx 5 \times 10^4",
    ],
)
def test_a_whole_number_that_is_off_is_wrong(checked, step):
    assert checked(f":Q = {step}").last.judgement.verdict is Verdict.WRONG


@pytest.mark.parametrize("step", [r"\frac{9604}{25} \approx 385", r"\frac25 \approx 0", r"\frac{n}{n + 1} \approx 1"])
def test_rounding_up_and_limits_are_unchecked(checked, step):
    assert checked(f":Q = {step}").last.judgement.verdict is Verdict.UNCHECKED
