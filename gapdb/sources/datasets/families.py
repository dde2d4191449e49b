"""Family keys for the public questions, shared by the gap sets and the corpora that they draw on."""

UNT_REPEATS = {
    "11.1": "2.1",
    "11.4": "3.1",
    "11.7": "4.4",
    "11.8": "4.2",
    "12.1": "6.1",
    "12.4": "5.2",
    "12.5": "7.2",
    "12.6": "9.1",
    "12.7": "8.2",
    "12.10": "10.7",
}
"""Exam questions that repeat an assignment's, word for word or reworded."""


def get_unt_family(question: str) -> str:
    return f"unt/{UNT_REPEATS.get(question, question)}"


def get_semeval_family(question: str) -> str:
    """The gap sets write `MX.24` where SemEval writes `MX_24`."""
    return f"semeval/{question.replace('.', '_')}"
