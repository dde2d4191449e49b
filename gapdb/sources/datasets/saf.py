"""Short Answer Feedback (Filighera et al. 2022): SemEval's XML, with a mark from 0 to 1 for each answer."""

from pathlib import Path
from xml.etree import ElementTree

from gapdb.domain.corpus import Answer, Batch, Question
from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key, Reference

ROOT = "saf/data"
SPLITS = {"training": "train", "unseen_answers": "unseen-answers", "unseen_questions": "unseen-questions"}
BLANK_PLACEHOLDERS = ("No submission.", "No response.")
RATER = "grader"


def read_saf(data_directory: Path, language: str) -> Batch:
    """Read every split in `language`. The file name identifies a question, since the XML ids repeat."""
    batch = Batch("saf")
    for directory_name, split in SPLITS.items():
        for path in sorted((data_directory / ROOT / directory_name / language).glob("*.xml")):
            try:
                root = ElementTree.parse(path).getroot()
            except ElementTree.ParseError as error:
                raise InputError(f"{path}: not well-formed XML ({error}); restore it") from error
            question = Question(path.stem, f"saf/{path.stem}")
            references = tuple(Reference(_get_text(element)) for element in root.iter("referenceAnswer"))
            key = Key(_get_text(root.find("questionText")), references, 1.0)
            for number, element in enumerate(root.iter("studentAnswer"), 1):
                text = _get_text(element.find("response"))
                answer = Answer(
                    f"{path.stem}.{split}.{number}",
                    question,
                    key,
                    "" if text in BLANK_PLACEHOLDERS else text,
                    split=split,
                    marks=((RATER, float(_get_text(element.find("score")))),),
                )
                batch.add(answer, f"{directory_name}/{path.name}, answer {number}")
    return batch


def _get_text(element: ElementTree.Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()
