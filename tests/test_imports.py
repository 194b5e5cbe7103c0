"""Imports point one way, and only the rules of logic can make a theorem."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A folder imports only from those before it. The loose files of a package come after its folders.
FOLDERS = """
    phrases terms logic/normal_form logic notation algebra
    numeric/evaluate numeric/linear numeric/compile numeric/sample numeric/trial proof families calculus models
    compute/matrices compute compute/plates
    reading/syntax reading/names reading/formulas reading/shapes reading/data
    reading/models/parts reading/models/structure reading/models reading/pages
    inference/core inference/estimation inference/bayes inference/summaries inference/distributions inference/matrices
    inference/classical inference/censoring inference/decisions inference/running inference/structure inference/topics
    inference/classifier inference/concepts
    checking/prose checking/page checking/shapes checking/interpret/matrices checking/interpret
    checking/diagnose checking/latent checking/relations checking/against_model checking
    reports
    teaching/pages teaching/figures/graph teaching/figures teaching/notes
    exams/key exams/slips exams/marking exams/working exams/drawing exams/questions exams/scheme exams/kinds
    exams/models exams/papers
    exams/feedback exams/grading exams
    browser
    cli
""".split()  # noqa: SIM905


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


SOURCES = {module_name(path): path for top in ("derivations", "render") for path in (ROOT / top).rglob("*.py")}


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


NAMES = {module: set(imported_names(path)) for module, path in SOURCES.items()}
IMPORTS = {
    module: {name if name in SOURCES else name.rpartition(".")[0] for name in names} & SOURCES.keys()
    for module, names in NAMES.items()
}


def folder_of(module):
    return SOURCES[module].parent.relative_to(ROOT).as_posix().removeprefix("derivations").lstrip("/")


def test_every_folder_has_a_place_in_the_order():
    folders = {folder_of(module) for module in SOURCES if module.startswith("derivations.") and IMPORTS[module]}
    assert folders <= {*FOLDERS, ""}


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_from_earlier_folders(folder):
    later = FOLDERS[FOLDERS.index(folder) + 1 :]
    inside = (module for module in SOURCES if folder_of(module) == folder)
    assert not [(module, other) for module in inside for other in IMPORTS[module] if folder_of(other) in later]


def test_no_import_goes_round_in_a_circle():
    # The package's own file names the commands, and loads each only when it is called.
    graph = {module: others - {"derivations"} for module, others in IMPORTS.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


def test_render_imports_nothing_from_derivations():
    rendering = (module for module in SOURCES if module.startswith("render"))
    assert not [other for module in rendering for other in IMPORTS[module] if other.startswith("derivations")]


def test_only_the_rules_of_logic_seal_a_theorem():
    sealing = {module for module, names in NAMES.items() if "derivations.logic.theorem.sealed" in names}
    assert sealing
    assert all(module.startswith("derivations.logic.") for module in sealing)
    assert not [module for module, names in NAMES.items() if "derivations.logic.theorem" in names]
