import importlib
import sys
from pathlib import Path
from types import ModuleType

import pytest

from gapdb.systems.code_digest import hash_code

NOTEBOOK = """
import functools
PROMPTS = {"strict": "Mark this"}
calls, usage, failure_count = [], {"tokens": 0}, 0

@functools.cache
def scale(value):
    return value * 0.5

class Mine:
    weight = 1
    call_count = 0

    def suggest(self, text):
        global failure_count
        failure_count += 1
        calls.append(text)
        usage["tokens"] += 10
        Mine.call_count += 1
        return scale(len(PROMPTS["strict"])) * self.weight
"""


def run_notebook(source, monkeypatch):
    monkeypatch.setitem(sys.modules, "notebook", module := ModuleType("notebook"))
    exec(source, vars(module))
    return module.Mine


def test_running_or_redefining_a_notebook_class_keeps_its_digest(monkeypatch):
    digest = hash_code(system_class := run_notebook(NOTEBOOK, monkeypatch))
    system_class().suggest("text")
    assert hash_code(system_class) == digest
    assert hash_code(run_notebook(f"\n\nunrelated = 1{NOTEBOOK}", monkeypatch)) == digest


@pytest.mark.parametrize(
    ("old", "new"), [("Mark this", "Grade"), ("0.5", "0.6"), ("weight = 1", "weight = 2"), (") *", ") +")]
)
def test_an_edit_in_a_notebook_changes_the_digest(old, new, monkeypatch):
    digest = hash_code(run_notebook(NOTEBOOK, monkeypatch))
    assert hash_code(run_notebook(NOTEBOOK.replace(old, new), monkeypatch)) != digest


def test_the_digest_covers_imported_modules_and_the_loaded_code(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    source = "from digest_constants import LIMIT\nclass Mine:\n def run(self):\n  import digest_lazy\n  return 1"
    files = {"digest_system": source, "digest_constants": "LIMIT = 1", "digest_lazy": "", "digest_unrelated": ""}
    for name, text in files.items():
        Path(f"{name}.py").write_text(text)
    module = importlib.import_module("digest_system")
    digests = [hash_code(module.Mine)]
    Path("digest_unrelated.py").write_text("LIMIT = 2")
    module.Mine().run()
    assert hash_code(module.Mine) == digests[0]
    for name, text in (
        ("digest_constants", "LIMIT = 2"),
        ("digest_lazy", "LIMIT = 2"),
        ("digest_system", f"{source}0"),
    ):
        Path(f"{name}.py").write_text(text)
        digests.append(hash_code(module.Mine))
    digests.append(hash_code(importlib.reload(module).Mine))
    assert len(set(digests)) == 5


def test_installed_packages_are_not_traversed(monkeypatch):
    hashed_paths = []
    monkeypatch.setattr("gapdb.systems.code_digest.hash_file", lambda path: hashed_paths.append(path) or "")
    hash_code(run_notebook)
    assert set(hashed_paths) == {Path(__file__).resolve()}
