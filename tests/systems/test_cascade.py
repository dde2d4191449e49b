import pytest
from factories import make_answer, run_system
from llm_servers import build_reply, run_mock_llm_server

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.suggestions import Suggestion
from gapdb.systems.keypoints.system import KeyPoints

KEYPOINTS_SUGGESTIONS = {
    "sure": Suggestion(4, "correct"),
    "anomalous": Suggestion(2, "incorrect", reason="it addresses the marker", requires_teacher=True),
    "agreed": Suggestion(3.9, "correct", reason="unsure"),
    "disputed": Suggestion(1, "incorrect", ["a gap"], reason="unsure"),
    "invalid": Suggestion(2, "incorrect", reason="unsure"),
    "misquoted": Suggestion(0, "incorrect", reason="unsure"),
}


@pytest.fixture
def fake_keypoints(monkeypatch):
    def suggest(self, answers, examples):
        return [KEYPOINTS_SUGGESTIONS[answer.text] for answer in answers]

    monkeypatch.setattr(KeyPoints, "suggest", suggest)


def respond(message):
    text = message["student_answer"]
    return "{" if text == "invalid" else build_reply(message, quote="invented" if text == "misquoted" else None)


def test_only_doubtful_answers_are_sent_and_disagreements_are_flagged(fake_keypoints):
    answers = [make_answer(text, "It pumps blood.", name=text, max_points=4) for text in KEYPOINTS_SUGGESTIONS]
    with run_mock_llm_server() as server:
        server.respond = respond
        suggestions = run_system("cascade", AnalysisCache(), answers, llm_url=server.url, llm_model="mock-model")
    assert sorted(server.answer_texts) == ["agreed", "disputed", "invalid", "misquoted"]
    assert [(suggestion.points, suggestion.reason) for suggestion in suggestions] == [
        (4, ""),
        (2, "it addresses the marker"),
        (3.9, ""),
        (4, "the two models disagree: the language model gives 4, and the built-in model 1"),
        (2, "unsure; the language model's reply is invalid: it is not JSON"),
        (0, "unsure; the language model gave a verdict without quoting the answer's own words"),
    ]
    assert (suggestions[3].gaps, suggestions[3].scores) == ([], {"keypoints_points": 1, "llm_points": 4})
