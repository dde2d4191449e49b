"""Words the remedy of an error for the pages, in terms of their controls."""

from gapdb.domain.errors import GapdbError

PARAMETER_REMEDIES = {
    "attempt": "Choose the attempt that counts on the upload page.",
    "yes": "Tick the box that confirms these changes.",
    "column": "Type the heading in the box “Gradebook column”.",
    "columns": "Say which column is which on the upload page.",
    "encoding": "Choose the file's text encoding on the upload page.",
    "grades": "Add the Grades report on the upload page.",
    "key": "Add the answer key on the upload page, or type the model answers there.",
    "name": "Type another name for the quiz on the upload page.",
    "sheet": "Choose the worksheet on the upload page.",
    "accept": "If it is right, accept it on the Operations page.",
}
"""By `GapdbError.parameter`. A parameter that no page sets has no remedy."""
OPERATION_REMEDIES = {"grade": "Mark the quiz from its page, or drop its file on the first page."}


def format_error(error: GapdbError) -> str:
    """Return the message of `error`, followed by the control that corrects it."""
    remedy = PARAMETER_REMEDIES.get(error.parameter or "") or OPERATION_REMEDIES.get(error.operation or "")
    return f"{error}\n{remedy}" if remedy else str(error)
