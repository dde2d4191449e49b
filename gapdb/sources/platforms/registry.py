"""The known layouts. A new platform is one module and one line in each tuple that applies."""

from gapdb.sources.platforms import (
    blackboard,
    brightspace,
    canvas,
    canvas_new_quizzes,
    google_forms,
    microsoft_forms,
    moodle,
    plain,
    student_rows,
)

LAYOUTS = (
    blackboard.BY_USER,
    blackboard.BY_QUESTION,
    brightspace.ATTEMPT_DETAILS,
    moodle.RESPONSES,
    canvas_new_quizzes.STUDENT_ANALYSIS,
    canvas.STUDENT_ANALYSIS,
    microsoft_forms.RESPONSES,
    plain.ROW_PER_ANSWER,
    google_forms.RESPONSES,
)
"""In the order in which they are tried."""
WRONG_DOWNLOADS = (
    *moodle.WRONG_DOWNLOADS,
    *canvas.WRONG_DOWNLOADS,
    *blackboard.WRONG_DOWNLOADS,
    *brightspace.WRONG_DOWNLOADS,
    *plain.WRONG_DOWNLOADS,
)
FALLBACK_LAYOUT = student_rows.ROW_PER_STUDENT
"""Tried last, since almost any table matches it."""
