"""A job is one unfinished run, split into the batches that each step processes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from gapdb.domain.corpus import Answer
from gapdb.domain.runs import Run, Version
from gapdb.services.pipeline.run_config import RunConfig
from gapdb.services.pipeline.system_factory import create_system
from gapdb.store.analyses import StoredAnalysisCache
from gapdb.store.corpus_reader import Entry
from gapdb.store.database import Database
from gapdb.systems.base import System

CHARACTERS_PER_BATCH = 60_000
"""About 500 short answers, or a few seconds of work: the most that an interruption loses."""
CHARACTER_OVERHEAD_PER_ANSWER = 20

EntryBatch = Sequence[Entry]


def filter_gradable(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.answer.is_gradable]


def grades_independently(config: RunConfig, entries: Sequence[Entry]) -> bool:
    """Return whether each suggestion depends only on its answer, so that it can be made in any batch, or copied.

    Human marks decide which protocols an answer is scored under, also for a system that does not learn.
    """
    learns = config.system.system_class.learns
    return config.system.is_built_in and not any(
        entry.answer.mark is not None or entry.answer.marks or (learns and entry.answer.is_judged) for entry in entries
    )


def get_unlabelled_answers(entries: EntryBatch) -> list[Answer]:
    return [entry.answer.strip_judgements() for entry in entries]


@dataclass
class Job:
    database: Database
    run: Run
    version: Version
    config: RunConfig
    entries: Sequence[Entry] = ()
    """The version's gradable entries."""
    pending_entries: Sequence[Entry] = ()
    """The subset of `entries` that has no suggestion yet."""
    is_independent: bool = False
    """The result of `grades_independently`."""
    _user_system: System | None = field(default=None, init=False)

    def get_system(self, batch: EntryBatch) -> System:
        """Instantiate a built-in system on `batch`. A user's system is instantiated once, on all entries."""
        if self.config.system.is_built_in:
            return self._create_system(batch)
        if self._user_system is None:
            self._user_system = self._create_system(self.entries)
        return self._user_system

    def get_batches(self, step: str) -> Sequence[EntryBatch]:
        if step == "evaluate":
            return [self.entries]
        if not self.pending_entries or (step != "grade" and not self.config.system.system_class.has_step(step)):
            return []
        if step == "fit":
            return [self.entries] if self.config.fitted_on else []
        return [self.entries] if step == "grade" and not self.is_independent else self._pending_batches

    def is_portable(self, step: str) -> bool:
        """Return whether a worker can run `step` on one batch without the other entries."""
        return (
            self.is_independent if step == "grade" else self.config.system.is_built_in and step in ("extract", "align")
        )

    def _create_system(self, entries: EntryBatch) -> System:
        answers = get_unlabelled_answers(entries)
        config = self.config
        return create_system(config.system, config.settings, self._analysis_cache, answers, config.severity)

    @cached_property
    def _analysis_cache(self) -> StoredAnalysisCache:
        return StoredAnalysisCache(self.database, self.version.dataset_id, self.config.fitted_on)

    @cached_property
    def _pending_batches(self) -> list[list[Entry]]:
        """`pending_entries` in question order. A question with many answers spans several batches."""
        batches: list[list[Entry]] = []
        character_count = CHARACTERS_PER_BATCH
        for entry in sorted(self.pending_entries, key=lambda entry: entry.answer.question.name):
            if character_count >= CHARACTERS_PER_BATCH:
                batches.append([])
                character_count = 0
            batches[-1].append(entry)
            character_count += len(entry.answer.text) + CHARACTER_OVERHEAD_PER_ANSWER
        return batches
