"""The review queue of one question: equivalent answers share a card, and the cards worth a look come first."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from gapdb.domain.corpus import TEACHER
from gapdb.domain.decisions import UNCHANGED, Decision, SavedDecisions, Unchanged
from gapdb.domain.errors import NotFoundError
from gapdb.domain.keys import Key, get_step, round_to_step
from gapdb.domain.marks import MarkedAnswer, score_verdicts
from gapdb.domain.runs import Version
from gapdb.services.datasets import get_dataset_version
from gapdb.services.review.decisions import save_decisions
from gapdb.services.review.final_marks import build_marked_answers, build_snapshot, find_marking_run, get_doubt
from gapdb.store.corpus_reader import load_entries
from gapdb.store.database import Database
from gapdb.store.final_marks import FinalMark, load_final_mark_rows, load_question_ids
from gapdb.store.keys import load_keys_by_id
from gapdb.systems.keypoints.review_order import select_informative
from gapdb.systems.keypoints.rules.marking_rules import build_equivalence_key

DEFAULT_CARD_LIMIT = 40
INFORMATIVE_CARD_COUNT = 3
"""The queue opens with the most informative cards until the question has this many marked ones."""
MAX_COMPARED_GROUPS = 500

Group = list[FinalMark]


@dataclass(frozen=True)
class Card:
    """Answers with equivalent texts and the same mark, verdicts and comment."""

    marked: MarkedAnswer
    """The first of them."""
    snapshots: dict[str, str]
    """By answer id."""
    texts: list[str]
    """Their distinct texts."""
    student_names: list[str]
    is_informative: bool
    is_done: bool


@dataclass(frozen=True)
class ReviewQueue:
    version: Version
    question_id: str
    question_ids: list[str]
    cards: list[Card]
    hidden_card_count: int
    unreviewed_count: int
    """The number of answers without a current mark from the teacher."""
    suggested_count: int
    """The number of those that are flagged or informative."""


def load_review_queue(
    database: Database,
    dataset_id: int,
    question_id: str,
    card_limit: int = DEFAULT_CARD_LIMIT,
    pinned_groups: Sequence[Sequence[str]] = (),
) -> ReviewQueue:
    """Return up to `card_limit` open cards and as many finished ones, and the cards of `pinned_groups`.

    Each pinned group lists answer ids that share no card with other answers, so a page can keep or split its cards.
    """
    pin_indexes = {answer_id: index for index, group in enumerate(pinned_groups) for answer_id in group}
    with database.begin_read() as connection:
        version, run = get_dataset_version(connection, dataset_id), find_marking_run(connection, dataset_id)
        if not (rows := load_final_mark_rows(connection, dataset_id, run.id if run else None, question_id)):
            raise NotFoundError(f'{version.dataset} has no question "{question_id}"')
        keys = {key_id: key for key_id, (_, key) in load_keys_by_id(connection, list({r.key_id for r in rows})).items()}
        groups, informative_ids = _rank_groups(_group_rows(rows, keys, pin_indexes))
        visible_groups = _select_visible_groups(groups, card_limit, pin_indexes)
        first_rows = [group[0] for group in visible_groups]
        entries = load_entries(connection, version, entry_ids=[row.entry_id for row in first_rows])
        marked_answers = build_marked_answers(connection, version, run, first_rows, entries)
        question_ids = load_question_ids(connection, version.id)
    cards = [
        Card(
            marked,
            {row.answer_id: str(build_snapshot(row, keys[row.key_id])) for row in group},
            list(dict.fromkeys(row.text for row in group)),
            [row.student_name or row.student or row.answer_id for row in group],
            group[0].answer_id in informative_ids,
            _is_done(group),
        )
        for marked, group in zip(marked_answers, visible_groups, strict=True)
    ]
    open_groups = [group for group in groups if not _is_done(group)]
    suggested_groups = [group for group in open_groups if group[0].reason or group[0].answer_id in informative_ids]
    counts = (sum(map(len, open_groups)), sum(map(len, suggested_groups)))
    return ReviewQueue(version, question_id, question_ids, cards, len(groups) - len(cards), *counts)


def save_card_decision(
    database: Database,
    dataset_id: int,
    question_id: str,
    snapshots: Mapping[str, str],
    *,
    points: float | Unchanged = UNCHANGED,
    verdicts: Mapping[str, bool] | Unchanged = UNCHANGED,
    comment: str | Unchanged = UNCHANGED,
    suggested_points: float | None = None,
) -> tuple[SavedDecisions, float | Unchanged]:
    """Apply one decision to every answer of a card, and return the result and the mark that was set.

    `verdicts` without `points` also set the mark that the covered points earn.
    """
    if points is UNCHANGED and verdicts is not UNCHANGED:
        points = _compute_points(database, dataset_id, question_id, next(iter(snapshots)), verdicts)
    decisions = [
        Decision(answer_id, snapshot, points, verdicts, comment, suggested_points)
        for answer_id, snapshot in snapshots.items()
    ]
    return save_decisions(database, dataset_id, decisions, "web"), points


def get_equivalence_key(text: str, key: Key) -> str:
    return _get_equivalence_builder(key)(text)


@lru_cache(maxsize=32)
def _get_equivalence_builder(key: Key) -> Callable[[str], str]:
    """One cache per key, since hashing a key costs more than looking up a text."""
    return lru_cache(maxsize=10_000)(lambda text: build_equivalence_key(text, key))


def _compute_points(
    database: Database, dataset_id: int, question_id: str, answer_id: str, verdicts: Mapping[str, bool]
) -> float | Unchanged:
    """If the key has changed meanwhile, the result is never stored, since the snapshot then conflicts."""
    for card in load_review_queue(database, dataset_id, question_id, 0, [[answer_id]]).cards:
        key, key_points = card.marked.answer.key, [point for point, _ in card.marked.verdicts]
        score = score_verdicts(key, key_points, {point.point for point in key_points if verdicts.get(point.text)})
        if score is not None:
            return round_to_step(score * key.max_points, get_step(key), key.max_points)
        if card.marked.points is not None:
            return card.marked.points
    return UNCHANGED


def _group_rows(rows: Sequence[FinalMark], keys: Mapping[int, Key], pin_indexes: Mapping[str, int]) -> list[Group]:
    groups: dict[object, Group] = defaultdict(list)
    builders = {key_id: _get_equivalence_builder(key) for key_id, key in keys.items()}
    for row in rows:
        # An answer without a mark, such as an attachment, may differ from another in more than its text.
        wording = row.answer_id if row.points is None else builders[row.key_id](row.text)
        state = row.points, row.marked_by, row.reason, row.comment, row.missing_points, row.covered_points
        groups[pin_indexes.get(row.answer_id), row.key_id, wording, state].append(row)
    return list(groups.values())


def _rank_groups(groups: list[Group]) -> tuple[list[Group], set[str]]:
    """Return `groups` in the order of review, and the first answer id of each informative one."""
    # The largest groups stand for a class that has too many to compare quickly.
    markable_groups = (group for group in groups if group[0].points is not None)
    candidates = sorted(markable_groups, key=lambda group: (not _is_done(group), -len(group), -get_doubt(group[0])))
    candidates = candidates[:MAX_COMPARED_GROUPS]
    is_marked = [_is_done(group) for group in candidates]
    indexes = select_informative(
        [group[0].text for group in candidates],
        [get_doubt(group[0]) for group in candidates],
        [len(group) for group in candidates],
        is_marked,
        INFORMATIVE_CARD_COUNT - sum(is_marked),
    )
    ranks = {candidates[index][0].answer_id: rank for rank, index in enumerate(indexes)}

    def get_sort_key(group: Group) -> tuple[bool, int, bool, float]:
        return _is_done(group), ranks.get(group[0].answer_id, len(ranks)), not group[0].reason, -get_doubt(group[0])

    return sorted(groups, key=get_sort_key), set(ranks)


def _select_visible_groups(groups: list[Group], card_limit: int, pin_indexes: Mapping[str, int]) -> list[Group]:
    visible_groups, counts = [], {False: 0, True: 0}
    for group in groups:
        if group[0].answer_id in pin_indexes:
            visible_groups.append(group)
        elif counts[is_done := _is_done(group)] < card_limit:
            counts[is_done] += 1
            visible_groups.append(group)
    return visible_groups


def _is_done(group: Group) -> bool:
    return group[0].marked_by == TEACHER and not group[0].reason
