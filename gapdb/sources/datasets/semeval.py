"""The XML of SemEval-2013 task 7 (Dzikovska et al. 2013): one file per question."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from gapdb.domain.corpus import TEST_SPLITS, TRAIN, Answer, Batch, Question
from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key, Reference
from gapdb.sources.datasets.families import get_semeval_family
from gapdb.sources.limits import check_file_size

ARCHIVE = "semeval/semeval-3way.zip"
QUALITIES = ("BEST", "GOOD", "MINIMAL", "KEYWORD")
FIVE_WAY = {"partially_correct_incomplete": "incorrect", "irrelevant": "incorrect", "non_domain": "incorrect"}
"""The task's own reduction to three labels. Its 2-way labels merge `contradictory` into `incorrect`."""
TRAINING_NAME = re.compile(r"(?:^|[\W_])train(?:ing)?(?:[\W_]?(?:data|set|split|\d+))?$")


def read_semeval(path: Path, path_filter: str = "") -> Batch:
    """Read an XML file, a directory of them, or the members of a zip archive whose path contains `path_filter`."""
    batch = Batch("semeval")
    for name, content in _read_files(path, path_filter):
        try:
            _read_question(ElementTree.fromstring(content), name, batch)
        except ElementTree.ParseError as error:
            raise InputError(f"{name}: not well-formed XML ({error}); correct or restore it") from error
    return batch


def _read_files(path: Path, path_filter: str) -> Iterator[tuple[str, bytes]]:
    if path.suffix.lower() != ".zip":
        for file in sorted(path.rglob("*.xml")) if path.is_dir() else [path]:
            check_file_size(file)
            yield file.relative_to(path.parent).as_posix(), file.read_bytes()
        return
    try:
        check_file_size(path)
        with zipfile.ZipFile(path) as archive:
            for name in sorted(archive.namelist()):
                if name.endswith(".xml") and path_filter in name:
                    yield name, archive.read(name)
    except zipfile.BadZipFile as error:
        raise InputError(f"{path}: a damaged zip archive ({error}); restore it") from error


def _read_question(root: ElementTree.Element, file_name: str, batch: Batch) -> None:
    name = root.get("id")
    if root.tag != "question" or not name:
        raise InputError(f"{file_name}: not a SemEval file, which starts with <question id=...>")
    references = [Reference(_get_text(element), element.get("category")) for element in root.iter("referenceAnswer")]
    references.sort(key=lambda element: QUALITIES.index(element.quality) if element.quality in QUALITIES else 0)
    key = Key((root.findtext("questionText") or "").strip(), tuple(references), 1.0)
    question = Question(name, get_semeval_family(name))
    split = detect_split(file_name)
    for position, element in enumerate(root.iter("studentAnswer"), 1):
        label = FIVE_WAY.get(element.get("accuracy", ""), element.get("accuracy"))
        answer = Answer(
            element.get("id", f"{name}.{position}"), question, key, _get_text(element), split=split, label=label
        )
        batch.add(answer, f"{file_name}, answer {position}")


def detect_split(file_name: str) -> str | None:
    """Return the split that the POSIX path `file_name` names.

    A training split is a directory or file whose name ends in the whole word train or training, outside `test`.
    """
    names = file_name.lower().removesuffix(".xml").split("/")
    if test_split := next((split for split in TEST_SPLITS if split in "/".join(names).replace("_", "-")), None):
        return test_split
    innermost_name = next((name for name in reversed(names[:-1]) if name == "test" or TRAINING_NAME.search(name)), None)
    return TRAIN if TRAINING_NAME.search(innermost_name or names[-1]) else None


def _get_text(element: ElementTree.Element) -> str:
    return "".join(element.itertext()).strip()
