"""What a solution does not need is not imported."""

import subprocess
import sys


def test_a_closed_form_loads_no_numerical_library_and_no_writer():
    code = (
        "import sys, derivations; derivations.solve('x ~ Normal(mu, sigma^2)', [1, 2, 4]).json();"
        "print(*sorted({'numpy', 'scipy', 'matplotlib', 'pydantic', 'jinja2', 'sympy.physics'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split() == []
