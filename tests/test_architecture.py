import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "kbl"
LAYERS = [
    "logic",
    "syntax",
    "tables",
    "analysis",
    "engine",
    "store",
    "render",
    "explain",
    "export",
    "knowledge",
    "learn",
    "estimators",
    "shell",
]
MODULES = sorted(
    path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or path.stem in LAYERS
)


def imports(module):
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def layer(module):
    return module.parts[0].removesuffix(".py")


def test_a_folder_imports_only_from_earlier_ones():
    upward = [
        (str(module), ".".join(name))
        for module in MODULES
        for name in imports(module)
        if name[0] == "kbl" and layer(module) != "shell" and name[1] not in LAYERS[: LAYERS.index(layer(module)) + 1]
    ]
    assert upward == []


def test_only_syntax_knows_lark():
    assert {layer(module) for module in MODULES if any(name[0] == "lark" for name in imports(module))} == {"syntax"}


@pytest.mark.parametrize(("function", "where"), [("print", {"shell"}), ("exec", {"engine", "syntax"}), ("eval", set())])
def test_who_may_call(function, where):
    def calls(module):
        nodes = ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8")))
        return any(isinstance(node, ast.Call) and getattr(node.func, "id", "") == function for node in nodes)

    assert {layer(module) for module in MODULES if calls(module)} <= where
