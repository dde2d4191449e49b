"""Ranks comparable runs: one table for each dataset, state of its data, and kind of output."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sqlalchemy import Connection

from gapdb.domain.corpus import AVERAGE, TEACHER
from gapdb.domain.reports import SCORED_PROTOCOLS, Leaderboard, Rows
from gapdb.domain.runs import DEFAULT_SETTINGS, Run
from gapdb.exports.notebook import DisplayedLeaderboard, DisplayedLeaderboards
from gapdb.metrics.published import get_published_figure
from gapdb.models.result_views import RATER_PROTOCOL
from gapdb.services.reporting.teacher_marks import compute_marks_digest, load_teacher_marks
from gapdb.store.database import Database
from gapdb.store.runs import load_current_runs
from gapdb.store.scores import load_scores, load_teacher_marks_digests
from gapdb.store.versions import get_version, load_current_versions


@dataclass(frozen=True)
class BoardLayout:
    table: str
    keys: tuple[str, ...]
    metrics: tuple[str, ...]
    ranked_by: str


LAYOUTS = {
    "marks": BoardLayout(
        "grade_scores", ("protocol", "subset", "rater"), ("pearson", "rmse", "qwk", "mean_error", "flagged"), "pearson"
    ),
    "gaps": BoardLayout("gap_scores", (), ("precision", "recall", "f1", "balanced_accuracy"), "f1"),
    "labels": BoardLayout("label_scores", ("split",), ("macro_f1", "weighted_f1", "accuracy"), "macro_f1"),
}
"""By kind of output."""


@dataclass(frozen=True)
class RunGroup:
    """Runs that were scored on the same version against the same teacher's marks."""

    runs: list[Run]
    version_number: int
    stale_reason: str


def load_dataset_leaderboards(database: Database, dataset_id: int) -> list[Leaderboard]:
    """Return the leaderboards of the dataset's current runs. Those with a `stale_reason` come last."""
    with database.begin_read() as connection:
        return build_leaderboards(connection, load_current_runs(connection, dataset_id))


def build_leaderboards(connection: Connection, runs: Iterable[Run]) -> list[Leaderboard]:
    return build_group_leaderboards(connection, group_comparable_runs(connection, runs))


def build_group_leaderboards(connection: Connection, groups: Iterable[RunGroup]) -> list[Leaderboard]:
    return DisplayedLeaderboards(
        DisplayedLeaderboard(
            group.runs[0].dataset,
            kind,
            layout.keys,
            layout.metrics,
            layout.ranked_by,
            _rank_rows(rows, layout.ranked_by),
            group.version_number,
            group.stale_reason,
        )
        for group in groups
        for kind, layout in LAYOUTS.items()
        if (rows := _select_headline_rows(load_scores(connection, layout.table, [run.id for run in group.runs])))
    )


def group_comparable_runs(connection: Connection, runs: Iterable[Run]) -> list[RunGroup]:
    """Group finished `runs` by dataset, with the up-to-date group first and then the stale ones, newest first."""
    runs_by_dataset = defaultdict(list)
    for run in runs:
        runs_by_dataset[run.dataset].append(run)
    current_versions, groups = load_current_versions(connection), []
    for dataset, dataset_runs in runs_by_dataset.items():
        current_version = current_versions[dataset]
        teacher_marks = load_teacher_marks(connection, current_version)
        current_digest = compute_marks_digest(teacher_marks)
        digests = load_teacher_marks_digests(connection, [run.id for run in dataset_runs])
        runs_by_state: dict[tuple[int, str | int | None], list[Run]] = defaultdict(list)
        for run in dataset_runs:
            # A run without a digest may have seen any of the teacher's marks, so it is comparable with no other.
            runs_by_state[run.version_id, digests.get(run.id, run.id if teacher_marks else None)].append(run)
        dataset_groups = []
        for (version_id, digest), state_runs in runs_by_state.items():
            version_number, stale_reason = get_version(connection, version_id).number, ""
            if version_id != current_version.id:
                stale_reason = f"scored on version {version_number} of {current_version.number}"
            elif not isinstance(digest, str):
                stale_reason = "scored by an earlier release"
            elif digest != current_digest:
                stale_reason = "scored before the teacher's latest marks"
            dataset_groups.append(RunGroup(state_runs, version_number, stale_reason))
        groups += sorted(dataset_groups, key=lambda group: (bool(group.stale_reason), -group.runs[-1].id))
    return groups


def select_main_scope(rows: Rows) -> dict[str, str]:
    """Return the protocol and rater that lead among these rows of `grade_scores`; empty if there are none."""
    system_rows = [row for row in rows if row.get("protocol") in SCORED_PROTOCOLS]
    if not system_rows:
        return {}
    leading_row = min(
        system_rows,
        key=lambda row: (SCORED_PROTOCOLS.index(row["protocol"]), row["rater"] != TEACHER, row["rater"] != AVERAGE),
    )
    return {"protocol": leading_row["protocol"], "rater": leading_row["rater"]}


def format_system_name(system: str, settings: str) -> str:
    return system if settings == DEFAULT_SETTINGS else f"{system} {settings}"


def _select_headline_rows(rows: Rows) -> Rows:
    """Keep the scores against the teacher or the raters' average, if there is one, and human agreement once."""
    main_raters = {row.get("rater") for row in rows} & {TEACHER, AVERAGE}
    system_rows, human_rows = [], {}
    for row in rows:
        if row["subset"] not in ("all", "standard"):
            continue
        if row.get("protocol", "").startswith(RATER_PROTOCOL):
            name = f"human: {row['protocol'].removeprefix(RATER_PROTOCOL)}"
            overrides = {"name": name, "protocol": "", "published": None, "run_id": None}
            human_rows[name, row["subset"], row["rater"]] = row | overrides
        elif not main_raters or row["rater"] in main_raters:
            published = get_published_figure(row["dataset"], row["system"]) if row["subset"] == "all" else None
            name = format_system_name(row["system"], row["settings"])
            system_rows.append(row | {"name": name, "published": published})
    return [*system_rows, *human_rows.values()]


def _rank_rows(rows: Rows, metric: str) -> Rows:
    """Sort `rows` into sections of equal scope, and rank by `metric` the rows that cover most answers in each."""

    def get_section(row: dict[str, Any]) -> tuple[object, ...]:
        protocol_index = (*SCORED_PROTOCOLS, "").index(row.get("protocol", ""))
        return protocol_index, row.get("split", ""), row["subset"], row.get("rater", "")

    ranked_rows = []
    for _, section in groupby(sorted(rows, key=get_section), get_section):
        section_rows = sorted(section, key=lambda row: (-row["n"], row[metric] is None, -(row[metric] or 0)))
        values = [row[metric] for row in section_rows]
        for row in section_rows:
            is_ranked = row["run_id"] is not None and row[metric] is not None and row["n"] == section_rows[0]["n"]
            ranked_rows.append(row | {"rank": values.index(row[metric]) + 1 if is_ranked else None})
    return ranked_rows
