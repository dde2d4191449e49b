"""What the package declares, and what it costs to import."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from factories import EXAMPLE, ROOT, invoke_cli

import gapdb

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LOADED_BY_OTHERS = {"psycopg", "python-multipart"}
"""By SQLAlchemy for a URL, and by FastAPI for a form."""


def parse_names(requirements):
    return {re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-") for requirement in requirements}


def list_imported_modules():
    paths = [
        path for directory in ("gapdb", "flows", "models", "migrations") for path in (ROOT / directory).rglob("*.py")
    ]
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "gapdb").rglob("__init__.py")} <= set(
        listed
    )


def test_every_dependency_is_used_and_every_import_declared():
    providers = packages_distributions()
    modules = set(list_imported_modules()) - sys.stdlib_module_names - {"gapdb"}
    used = {name for module in modules for name in parse_names(providers.get(module, [module]))}
    optional = parse_names([*PROJECT["optional-dependencies"]["dask"], *PROJECT["optional-dependencies"]["train"]])
    assert used - optional == parse_names(PROJECT["dependencies"]) - LOADED_BY_OTHERS


def test_the_help_imports_no_library_but_click():
    code = "import sys; before = set(sys.modules); import gapdb.cli.main; print(*set(sys.modules) - before)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"click", "gapdb"}


def test_every_public_name_resolves():
    assert [getattr(gapdb, name).__name__ for name in gapdb.__all__] == gapdb.__all__


def test_the_example_is_handed_out_and_replaces_nothing():
    assert invoke_cli("example").exit_code == 0
    assert Path("quiz.csv").read_bytes() == EXAMPLE.read_bytes()
    Path("key.csv").write_text("mine")
    assert "exists" in invoke_cli("example").stderr
    assert Path("key.csv").read_text() == "mine"
