"""`llm` against a real llama.cpp server. The model is too small to mark well, so only the protocol is tested."""

import json

from factories import query_rows, run_pipeline, write_plain_quiz
from llm_servers import run_llama_server


def test_llama_cpp_follows_the_schema_and_rejects_a_long_answer(tmp_path):
    quiz = write_plain_quiz("quiz.csv", ("s1", "It pumps blood."), ("s2", "The heart pumps 1234567 litres. " * 300))
    with run_llama_server(tmp_path) as url:
        [run] = run_pipeline(quiz, systems=["llm"], llm_url=url, llm_concurrency=1)
    assert json.loads(run.settings) == {"llm_model": "smollm2", "llm_url": url}
    [(answer_id, error, reply, prompt_tokens, completion_tokens, latency)] = query_rows(
        "SELECT answer_id, error, reply, prompt_tokens, completion_tokens, latency_seconds FROM llm_replies"
    )
    assert (answer_id, error) == ("s1/Q1", None)
    assert json.loads(reply)["points"]["p1"]["verdict"] in ("covered", "missing", "contradicted")
    assert 200 < prompt_tokens < 400
    assert 10 < completion_tokens < 400
    assert latency > 0
    [(points, _), rejected] = query_rows(
        "SELECT points, reason FROM grades WHERE protocol = 'unseen' ORDER BY entry_id"
    )
    assert points in (0, 2)
    assert rejected == (None, "the language model's server refused this answer as too long or as filtered content")
