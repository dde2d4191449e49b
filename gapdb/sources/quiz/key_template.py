"""Builds the rows of a key template from an export's questions."""

from collections import Counter
from collections.abc import Collection

from gapdb.sources.quiz.export import Export
from gapdb.sources.quiz.question_edits import find_edited_questions
from gapdb.sources.quiz.submissions import Slot


def build_template_rows(export: Export) -> list[tuple[str, str, str, str]]:
    """Return the question_id, the question, an empty reference and the max_points of each question."""
    return [(name, text, "", max_points) for name, text, max_points in describe_questions(export).values()]


def describe_questions(export: Export, used_names: Collection[str] = ()) -> dict[Slot, tuple[str, str, str]]:
    """Return a question_id that is not in `used_names`, the latest text and the maximum of each question."""
    latest_wordings = {slot: wordings[-1] for wordings in find_edited_questions(export) for slot in wordings}
    texts = {slot: export.slots[slot] for slot in (latest_wordings.get(slot, slot) for slot in export.slots)}
    text_counts = Counter(texts.values())
    maximums = {
        slot: f"{response.max_points:g}"
        for submission in export.submissions
        for slot, response in submission.responses.items()
        if response.max_points
    }
    questions = {}
    for number, (slot, text) in enumerate(texts.items(), 1):
        # Where the text does not identify the question, the export's label has to.
        needs_label = not slot.text or (text_counts[text] > 1 and slot.label)
        name = f"question {number}" if f"Q{number}" in used_names else f"Q{number}"
        questions[slot] = slot.label if needs_label else name, text, maximums.get(slot, "")
    return questions
