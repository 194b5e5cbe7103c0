"""A verdict does not depend on the order in which Python happens to go through a set."""

import os
import subprocess
import sys

import pytest

CROSS_ENTROPY = r"""
$$\int \mathrm{Exponential}(x \mid b) \ln \mathcal{N}(x \mid 0, 1) \, dx = -\frac12 \ln(2\pi) - \frac{1}{b^2}$$
"""
PROGRAM = "import sys, derivations; print(*derivations.check(sys.stdin.read()).counts.elements())"


@pytest.mark.parametrize("seed", range(4))
def test_missing_limits_are_the_support_of_the_weight(seed):
    environment = os.environ | {"PYTHONHASHSEED": str(seed)}
    run = subprocess.run(
        [sys.executable, "-c", PROGRAM], input=CROSS_ENTROPY, env=environment, capture_output=True, text=True
    )
    assert run.stdout.split() == ["tested"], run.stderr
