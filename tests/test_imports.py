"""Imports point one way."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = [
    "phrases",
    "algebra",
    "proof",
    "families",
    "notation",
    "reading",
    "inference",
    "checking",
    "reports",
    "teaching",
    "exams",
    "cli",
]


def imports_in(folder):
    for path in sorted(folder.rglob("*.py")):
        package = ".".join(path.relative_to(ROOT).parent.parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path.name, f"{module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("layer", sorted(path.parent.name for path in ROOT.glob("derivations/*/__init__.py")))
def test_a_layer_imports_only_earlier_layers(layer):
    later = [["derivations", name] for name in LAYERS[LAYERS.index(layer) + 1 :]]
    assert not [found for found in imports_in(ROOT / "derivations" / layer) if found[1].split(".")[:2] in later]


def test_render_imports_nothing_from_derivations():
    assert not [found for found in imports_in(ROOT / "render") if found[1].split(".")[0] == "derivations"]
