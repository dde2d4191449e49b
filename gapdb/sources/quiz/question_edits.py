"""Distinguishes a question that was edited between attempts from questions that are drawn at random."""

from collections import defaultdict
from itertools import combinations
from math import comb

from gapdb.sources.quiz.attempts import list_chronological_orders
from gapdb.sources.quiz.export import Export
from gapdb.sources.quiz.submissions import Slot
from gapdb.sources.quiz.wording import Edit, classify_edit

MAX_COINCIDENCE_PROBABILITY = 0.01
"""For a rewording: the largest probability that a random draw put all uses of one text before the other."""
MAX_WORDINGS_PER_POSITION = 30


def find_edited_questions(export: Export) -> list[list[Slot]]:
    """Return the wordings of each question that has several, in the order of their last use in the file."""
    slots_by_position = defaultdict(list)
    for slot, positions in export.positions.items():
        if slot.text and len(positions) == 1:
            slots_by_position[min(positions)].append(slot)
    candidates = [
        (first, second, edit)
        for slots in slots_by_position.values()
        if len(slots) <= MAX_WORDINGS_PER_POSITION
        for first, second in combinations(slots, 2)
        if (edit := classify_edit(first.text, second.text)) < Edit.UNRELATED
    ]
    if not candidates:
        return []
    rows_by_slot = defaultdict(list)
    for submission in export.submissions:
        for slot in submission.responses:
            rows_by_slot[slot].append(submission.row)
    orders = list_chronological_orders(export.submissions, ("started",))
    orders = [order for order in orders if len(order) == len(export.submissions)]
    orders = orders or [{submission.row: submission.row for submission in export.submissions}]
    groups = {slot: [slot] for slot in export.slots}
    for first, second, edit in candidates:
        first_times, second_times = ([orders[0][row] for row in rows_by_slot[slot]] for slot in (first, second))
        is_sequential = max(first_times) <= min(second_times) or max(second_times) <= min(first_times)
        coincidence_probability = 2 / comb(len(first_times) + len(second_times), len(first_times))
        is_edit = edit == Edit.TRIVIAL or (
            is_sequential and (edit <= Edit.CORRECTION or coincidence_probability <= MAX_COINCIDENCE_PROBABILITY)
        )
        if is_edit and groups[first] is not groups[second]:
            merged = sorted([*groups[first], *groups[second]], key=lambda slot: rows_by_slot[slot][-1])
            groups.update(dict.fromkeys(merged, merged))
    return [group for slot, group in groups.items() if len(group) > 1 and slot == group[0]]
