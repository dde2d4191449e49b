"""Loads the stored rows that explain one answer's gaps and mark."""

from dataclasses import asdict
from typing import TypeVar

from sqlalchemy import Connection

from gapdb.domain.analyses import ArcScore, NodePair, NodeScore, Triple, TypedToken
from gapdb.domain.errors import NotFoundError, ParameterError
from gapdb.domain.keypoints import Evidence, KeyPoint, Profile, Verdict
from gapdb.domain.keys import Key
from gapdb.domain.reports import Explanation
from gapdb.domain.runs import MARKING_SYSTEM, Run
from gapdb.domain.suggestions import HELD_OUT_PROTOCOLS, Gap, Grade, KeptPair
from gapdb.domain.system_outputs import LlmCall, SystemScore
from gapdb.exports.notebook import DisplayedExplanation
from gapdb.store.corpus_reader import Entry, load_entries
from gapdb.store.database import Database
from gapdb.store.runs import get_run, load_current_runs, load_latest_runs
from gapdb.store.suggestions import load_analysis_records, load_results
from gapdb.store.versions import get_current_version, get_version

Record = TypeVar("Record")


def explain_answer(
    database: Database, answer_id: str, dataset: str | None = None, system: str | None = None, run_id: int | None = None
) -> Explanation:
    """`dataset` is optional if only one has `answer_id`, and `system` if it is the default or the only one."""
    with database.begin_read() as connection:
        return _load_explanation(connection, *_find_run_and_entry(connection, answer_id, dataset, system, run_id))


def _find_run_and_entry(
    connection: Connection, answer_id: str, dataset: str | None, system: str | None, run_id: int | None
) -> tuple[Run, Entry]:
    if run_id is None:
        dataset_id = get_current_version(connection, dataset).dataset_id if dataset else None
        candidates = (*load_latest_runs(connection, dataset_id), *load_current_runs(connection, dataset_id))
        runs = list({(run.dataset, run.system): run for run in candidates}.values())
    else:
        runs = [run for run in [get_run(connection, run_id)] if run.status == "finished"]
    entries_by_version = {
        version_id: load_entries(connection, get_version(connection, version_id), [answer_id])
        for version_id in {run.version_id for run in runs}
    }
    if not (runs := [run for run in runs if entries_by_version[run.version_id]]):
        raise NotFoundError(f'no finished run has the answer "{answer_id}"; the view answer_texts lists the ids')
    systems = list(dict.fromkeys(run.system for run in runs))
    system = system or (systems[0] if len(systems) == 1 else MARKING_SYSTEM)
    if not (runs := [run for run in runs if run.system == system]):
        message = f'{system} has not been run on the answer "{answer_id}"; these have: {", ".join(systems)}'
        raise NotFoundError(message, parameter="system", example=systems[0])
    if len(runs) > 1:
        message = f'the answer "{answer_id}" is in {" and ".join(run.dataset for run in runs)}'
        raise ParameterError(message, parameter="dataset", example=runs[0].dataset)
    return runs[0], entries_by_version[runs[0].version_id][0]


def _load_explanation(connection: Connection, run: Run, entry: Entry) -> Explanation:
    def load_run_records(record_type: type[Record]) -> list[Record]:
        return load_results(connection, run.id, record_type, [entry.id])[entry.id]

    def load_role_records(role: str, record_type: type[Record]) -> list[Record]:
        return load_analysis_records(connection, run.id, role, record_type, [entry.id])[entry.id]

    kept_nodes = {(pair.reference_node, pair.answer_node) for pair in load_run_records(KeptPair)}
    node_pairs = [
        (pair, (pair.reference_node, pair.answer_node) in kept_nodes) for pair in load_role_records("pair", NodePair)
    ]
    node_scores = {node.token: node for node in load_role_records("pair", NodeScore)}
    key_points = load_role_records("reference", KeyPoint)
    evidence = {record.point: record for record in load_role_records("pair", Evidence)}
    grades, gaps = load_run_records(Grade), load_run_records(Gap)
    recorded_indexes = [grade.reference for grade in grades if grade.protocol in HELD_OUT_PROTOCOLS]
    recorded_indexes += [profile.reference for profile in load_role_records("pair", Profile)]
    system_outputs = {
        "Language model calls": [asdict(call) for call in load_role_records("llm", LlmCall)],
        "System scores": [
            {"name": score.name, "value": score.value if score.text is None else score.text}
            for score in load_run_records(SystemScore)
        ],
    }
    return DisplayedExplanation(
        run,
        entry.answer,
        _select_references(entry.answer.key, recorded_indexes, gaps),
        grades,
        gaps,
        load_role_records("reference", Triple),
        load_role_records("answer", Triple),
        sorted(node_pairs, key=lambda pair: (not pair[1], -pair[0].final)),
        [(token, node_scores.get(token.token)) for token in load_role_records("pair", TypedToken)],
        load_role_records("pair", ArcScore),
        [(key_points[verdict.point], verdict, evidence.get(verdict.point)) for verdict in load_run_records(Verdict)],
        system_outputs,
    )


def _select_references(key: Key, recorded_indexes: list[int | None], gaps: list[Gap]) -> list[str]:
    """Return the recorded reference, or else every reference that the spans of `gaps` are consistent with."""
    texts = [reference.text for reference in key.references]
    for index in recorded_indexes:
        if index is not None and 0 <= index < len(texts):
            return [texts[index]]
    spans = [gap for gap in gaps if gap.span_start is not None]
    return [text for text in texts if all(text[gap.span_start : gap.span_end] == gap.gap for gap in spans)] or texts
