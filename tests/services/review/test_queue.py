import random
from dataclasses import replace
from types import SimpleNamespace

import pytest
from review_helpers import COLOUR_KEY, COLOURS, build_answers

from gapdb.domain.errors import NotFoundError
from gapdb.services.review.queue import load_review_queue, save_card_decision
from gapdb.web.review import show_review_queue


def load_queue(quiz, **options):
    return load_review_queue(quiz.database, quiz.dataset_id, "Q1", **options)


def list_groups(quiz, **options):
    return sorted("".join(name[0] for name in card.snapshots) for card in load_queue(quiz, **options).cards)


def test_a_comment_for_one_student_splits_the_card_and_reaches_nobody_else(empty_quiz):
    quiz = empty_quiz.store(build_answers({"a": "red", "b": "Red.", "c": "red", "d": "blue"}))
    assert list_groups(quiz) == ["abc", "d"]
    assert list_groups(quiz, pinned_groups=[["b/Q1"]]) == ["ac", "b", "d"]
    quiz.decide("a", comment="See me")
    assert list_groups(quiz) == ["a", "bc", "d"]
    for card in load_queue(quiz).cards:
        save_card_decision(quiz.database, quiz.dataset_id, "Q1", card.snapshots, points=1)
    assert (quiz.list_comments(), len(quiz.list_teacher_marks())) == ({"a": "See me"}, 4)


def test_answers_without_a_mark_never_share_a_card(empty_quiz):
    answers = [replace(answer, unknown_reason="only an attachment") for answer in build_answers({"a": "", "b": ""})]
    assert list_groups(empty_quiz.store([*answers, *build_answers({"c": "", "d": ""})])) == ["a", "b", "cd"]


def test_the_queue_opens_with_three_informative_cards_and_then_the_flagged(empty_quiz):
    texts = {f"s{number}": f"red w{number}{'?' * (number < 5)}" for number in range(9)}
    quiz = empty_quiz.store(build_answers(texts))
    queue = load_queue(quiz)
    assert [card.is_informative for card in queue.cards] == [True] * 3 + [False] * 6
    assert [card.marked.needs_review for card in queue.cards] == [True] * 5 + [False] * 4
    for student in ("s0", "s7", "s8"):
        quiz.decide(student, points=1)
    queue = load_queue(quiz, card_limit=2)
    assert (queue.suggested_count, queue.unreviewed_count, queue.hidden_card_count) == (4, 6, 5)
    assert [(card.is_informative, card.is_done) for card in queue.cards] == [(False, False)] * 2 + [(False, True)] * 2
    with pytest.raises(NotFoundError):
        load_review_queue(quiz.database, quiz.dataset_id, "Q9")


@pytest.mark.parametrize(("needed", "expected_points"), [(None, 2), (2, 4)])
def test_flipped_verdicts_set_the_mark_that_the_key_gives(empty_quiz, needed, expected_points):
    quiz = empty_quiz.store(build_answers({"a": "red"}, replace(COLOUR_KEY, needed=needed)))
    verdicts = {"red": True, "green": True, "blue": False, "black": False}
    save_card_decision(quiz.database, quiz.dataset_id, "Q1", load_queue(quiz).cards[0].snapshots, verdicts=verdicts)
    assert quiz.list_teacher_marks() == {"a": expected_points}


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("question_count", [10])
def test_the_review_page_of_2000_answers_holds_only_the_first_cards(empty_quiz, question_count):
    generator, words = random.Random(0), [*COLOURS, *(f"word{number}" for number in range(300))]
    texts = {f"s{number}": " ".join(generator.sample(words, 12)) for number in range(2000 // question_count)}
    question_ids = [f"Q{number + 1}" for number in range(question_count)]
    quiz = empty_quiz.store(answer for name in question_ids for answer in build_answers(texts, question_id=name))
    response = show_review_queue(SimpleNamespace(database=quiz.database), quiz.dataset_id, "Q1")
    assert response.body.count(b"<article") == 40
