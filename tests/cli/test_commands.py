import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import derivations
from derivations.cli import derive

COIN = "x ~ Bernoulli(theta)"


def run(*words):
    return CliRunner().invoke(derive, words, catch_exceptions=False)


def in_new_process(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, check=True).stdout.decode()


def test_solve_prints_what_the_function_returns():
    solved = derivations.solve(COIN, data=[1, 0, 1])
    assert run("solve", COIN, "--data", "1,0,1", "--format", "md").stdout == solved._repr_markdown_()
    assert run("solve", COIN, "--data", "1,0,1", "--format", "tex").stdout == solved.tex()


def test_data_may_begin_with_a_minus():
    reply = json.loads(run("solve", "x ~ Normal(mu, 1)", "--data=-1,2", "--format", "json").stdout)
    assert reply["version"] == 1
    assert reply["results"]["mle"]["mu"]["exact"] == "1/2"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["solve", "x ~ Bernouli(p)"], "Bernoulli"),
        (["solve", COIN, "--data", "1,7"], "7"),
        (["solve", COIN, "--set", "a"], "NAME=VALUE"),
        (["solve", COIN, "--set", "a=1", "--set", "a=2"], "twice"),
        (["solve", COIN, "--format", "doc"], "doc"),
        (["notes", "no-such-chapter.md"], "no-such-chapter.md"),
        (["notes", "--format", "doc"], "doc"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(words, cause):
    done = run(*words)
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr
    assert done.stderr.count("Error") == 1


def test_a_request_out_of_reach_gets_status_2(monkeypatch):
    def give_up(*_, **__):
        raise derivations.OutOfReachError("too hard")

    monkeypatch.setattr(derivations, "solve", give_up)
    done = run("solve", COIN)
    assert (done.exit_code, done.stderr) == (2, "Error: too hard\n")


def test_output_is_utf8_whatever_the_platform_prefers():
    code = f"import sys; from derivations.cli import main; sys.argv[1:] = ['solve', '{COIN}']; main()"
    assert "θ" in in_new_process(code, PYTHONIOENCODING="cp1252")


def test_help_loads_no_sympy():
    code = "import sys; from derivations.cli import derive; derive(['--help'], standalone_mode=False); "
    assert in_new_process(code + "print('sympy' in sys.modules)").split()[-1] == "False"


def test_version():
    assert run("--version").stdout.startswith("derive, version ")
