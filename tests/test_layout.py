"""Imports run one way, from the pages down to the data."""

import ast

import pytest

from core.locations import ROOT

# Each may import only itself and what comes after it.
LAYERS = [
    "pages",
    "core.launcher",
    "core.command",
    "core.export",
    "core.figures",
    "core.analysis",
    "core.clustering",
    "core.household",
    "core.mars",
    "core.data",
    "core",
]
SOURCES = sorted([*ROOT.glob("core/**/*.py"), *ROOT.glob("pages/**/*.py")])


def layer(module):
    return next(k for k, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}."))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import."
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts)


def test_imports_run_one_way():
    upwards = [
        (module_of(path), name)
        for path in SOURCES
        for name in imports(path)
        if name.split(".")[0] in ("core", "pages") and layer(name) < layer(module_of(path))
    ]
    assert len(SOURCES) > 100
    assert upwards == []


@pytest.mark.parametrize(
    ("library", "allowed"),
    [("streamlit", ("pages", "core.launcher")), ("matplotlib.pyplot", ()), ("pickle", ())],
)
def test_a_library_stays_where_it_belongs(library, allowed):
    users = {module_of(p) for p in SOURCES if any(n.startswith(library) for n in imports(p))}
    assert [module for module in users if not module.startswith(allowed)] == []
