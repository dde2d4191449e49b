"""Views of the systems' own outputs. They cover every finished run, since parameters and models are settings."""

from typing import Any

from sqlalchemy import Select, select

from gapdb.models.corpus import Answer, AnswerRevision, Dataset, Entry
from gapdb.models.results import Run, RunAnalysis
from gapdb.models.system_outputs import LlmCall, SystemScore


def _select_by_answer(model: type[RunAnalysis | SystemScore], *columns: Any) -> Select[Any]:
    run_columns = Run.id.label("run_id"), Dataset.name.label("dataset"), Run.system, Run.settings
    return (
        select(*run_columns, Answer.name.label("answer_id"), *columns)
        .select_from(model)
        .join(Run, Run.id == model.run_id)
        .join(Entry, Entry.id == model.entry_id)
        .join(AnswerRevision, AnswerRevision.id == Entry.revision_id)
        .join(Answer, Answer.id == AnswerRevision.answer_id)
        .join(Dataset, Dataset.id == Answer.dataset_id)
        .where(Run.status == "finished")
    )


SYSTEM_OUTPUT_VIEWS = {
    "llm_replies": (
        "The language model's reply for each answer of every finished run, with its rationale, tokens and latency.",
        _select_by_answer(
            RunAnalysis,
            LlmCall.model,
            LlmCall.rationale,
            LlmCall.error,
            LlmCall.prompt_tokens,
            LlmCall.completion_tokens,
            LlmCall.latency_seconds,
            LlmCall.reply,
        ).join(LlmCall, LlmCall.analysis_id == RunAnalysis.analysis_id),
    ),
    "custom_scores": (
        "The intermediate values that a system stored for each answer of every finished run.",
        _select_by_answer(SystemScore, SystemScore.name, SystemScore.value, SystemScore.text),
    ),
}
