"""Reads exports without a database, and marks them by exact comparison with the key."""

from pathlib import Path

from factories import EXPORTS, ROOT, write_csv

from gapdb.domain.marks import MarkedAnswer, MarkedQuiz
from gapdb.domain.totals import compute_totals
from gapdb.sources.quiz.answers import build_batch
from gapdb.sources.quiz.export import read_export
from gapdb.sources.quiz.keys import read_key
from gapdb.sources.tables import read_sheets

MOODLE = ROOT / "tests" / "data" / "moodle-5.0"
FAULTS = EXPORTS / "faults"
ICE, ICE_REFERENCE = "Why does ice float?", "It is less dense than water."
MOODLE_HEADER = ["Last name", "First name", "Email address", "Status", "Started", "Completed", "Duration"]


def mark_exactly(answers):
    return [answer.key.max_points * (answer.text == answer.key.reference) for answer in answers]


def write_key(*questions):
    """Each question is its id, text, reference and maximum. The default is one question about ice."""
    rows = questions or [("Q1", ICE, ICE_REFERENCE, 2)]
    return write_csv("key.csv", [["question_id", "question", "reference", "max_points"], *rows])


def write_moodle_export(max_grade, *attempts, name="moodle.csv"):
    """Each attempt is a username, a grade, and a (question, response) pair per position. They start an hour apart."""
    numbers = range(1, len(attempts[0]) - 1)
    header = [*MOODLE_HEADER, f"Grade/{max_grade:.2f}"]
    header += [f"{word} {number}" for number in numbers for word in ("Question", "Response")]
    rows = []
    for index, (username, grade, *pairs) in enumerate(attempts):
        time = f"{3 + index // 24} January 2027  {index % 24}:00"
        identity = ["Lee", username, f"{username}@example.org"]
        cells = [cell for pair in pairs for cell in pair]
        rows.append([*identity, "Finished", time, time, "1 min", grade or "Not yet graded", *cells])
    return write_csv(name, [header, *rows])


def read_batch(path, key=None, *, columns=None, grades=None, encoding=None, stored_keys=None, attempt="highest"):
    export = read_export(read_sheets(Path(path), encoding), columns or {}, grades and read_sheets(Path(grades)))
    return build_batch(export, key and read_key(Path(key)), stored_keys, attempt=attempt, suggest_marks=mark_exactly)


def get_texts(batch):
    return {(answer.student_key, answer.question.name): answer.text for answer in batch.answers}


def build_marked_quiz(batch, mark_answers=mark_exactly):
    marked_answers = []
    for answer, suggestion in zip(batch.answers, mark_answers(batch.answers), strict=True):
        if answer.teacher_mark is None:
            points, marked_by = suggestion if answer.is_gradable else None, "exact"
        else:
            points, marked_by = answer.teacher_mark, "teacher"
        marked_answers.append(MarkedAnswer(answer, "", points, marked_by, None, [], [], "", 0.0, ""))
    return MarkedQuiz(
        "quiz", batch.layout, "exact", marked_answers, batch.rejections, platform_grades=batch.platform_grades
    )


def get_totals(batch, mark_answers=mark_exactly):
    """Return each total by the part of the student's address before the `@`, else by key."""
    return {
        (total.student.email or total.student.key).partition("@")[0]: total.points and float(total.points)
        for total in compute_totals(build_marked_quiz(batch, mark_answers))
    }


def get_notes(batch):
    return "\n".join(batch.notes)
