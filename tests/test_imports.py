import ast
import re
from pathlib import Path

import pytest

import mvgraph

PACKAGE = Path(mvgraph.__file__).parent
SHARED = ["errors", "progress", "config"]
ORDER = [
    *(*SHARED, "data", "io", "graphs", "nn", "evaluation", "datamodules", "modules"),
    *("callbacks", "estimators", "report", "experiment", "cli"),
]
FIRST_USER = {
    "torch": "io",
    "pytorch_lightning": "datamodules",
    "wandb": "experiment",
    "hydra": "experiment",
}


def imported_by(part):
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    # Imports for type checking alone do not run.
    sources = [
        re.sub(r"(?m)^if TYPE_CHECKING:\n(    .*\n)+", "", file.read_text()) for file in files
    ]
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_every_part_has_its_place():
    found = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {name.removesuffix(".py") for name in found} == {"__init__", *ORDER}


@pytest.mark.parametrize("part", ORDER)
def test_imports_point_only_upwards(part):
    allowed = ORDER[: ORDER.index(part) + 1]
    for package, *inner in imported_by(part):
        needed = inner[0] if package == "mvgraph" else FIRST_USER.get(package, part)
        assert needed in allowed, f"{part} imports {'.'.join([package, *inner])}"


def test_reports_know_nothing_of_training():
    used = {inner[0] for package, *inner in imported_by("report") if package == "mvgraph"}
    assert used <= {"errors", "io", "report"}
