"""Loads what the runs have computed, for comparing two databases."""

from factories import load_view_contents

RESULT_VIEWS = (
    "gap_metrics",
    "grade_metrics",
    "gap_predictions",
    "grade_predictions",
    "answer_triples",
    "answer_node_pairs",
    "answer_token_types",
    "answer_arc_scores",
    "answer_node_scores",
    "answer_evidence",
    "answer_verdicts",
)
"""Each has the dataset and the system as its first columns, and no times."""


def load_run_results(db=None, digits=None):
    view_contents = load_view_contents(db, digits)
    return {view: view_contents[view] for view in RESULT_VIEWS}
