"""A fake system that needs no model, and a stored quiz on which tests make decisions through the services."""

from dataclasses import dataclass, replace
from statistics import fmean

from gapdb.domain.analysis_cache import Analyzer
from gapdb.domain.corpus import Answer, Batch, Question, Student
from gapdb.domain.decisions import Decision
from gapdb.domain.keypoints import KeyPoint, Verdict
from gapdb.domain.keys import GivenPoint, Key, Reference
from gapdb.domain.settings import Settings
from gapdb.domain.suggestions import Suggestion
from gapdb.services.database import Database
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.pipeline.system_factory import find_system
from gapdb.services.review.decisions import save_decisions
from gapdb.services.review.final_marks import load_final_marks
from gapdb.services.review.marking_system import set_marking_system
from gapdb.store.corpus_writer import save_version
from gapdb.systems.base import System

COLOURS = ("red", "green", "blue", "black")
COLOUR_KEY = Key(
    "Name the colours of the flag.",
    (Reference("red green blue black"),),
    4.0,
    tuple(GivenPoint(colour, hint=f"Look at stripe {number}.") for number, colour in enumerate(COLOURS, 1)),
)


def build_key_points(key):
    texts = [point.text for point in key.points] or key.reference.split()
    return [KeyPoint(0, index, text, text, 1.0) for index, text in enumerate(texts)]


def list_covered_points(answer):
    return [point.text in answer.text.casefold() for point in build_key_points(answer.key)]


class SubstringSystem(System):
    """A point is covered if the answer contains it. An answer that ends in `?` is flagged."""

    gives = frozenset({"marks", "gaps"})

    def suggest(self, answers, examples):
        analyzer = Analyzer("substrings", (), (KeyPoint,), lambda keys: map(build_key_points, keys))
        analyses = self.analysis_cache.analyse(analyzer, [answer.key for answer in answers])
        errors = [item.mark / item.key.max_points - fmean(list_covered_points(item)) for item in examples]
        offset = fmean(errors) if errors else 0.0
        return [self._suggest(*pair, offset) for pair in zip(answers, analyses, strict=True)]

    def _suggest(self, answer, analysis, offset):
        covered, is_flagged = list_covered_points(answer), answer.text.endswith("?")
        return Suggestion(
            min(1.0, max(0.0, fmean(covered) + offset)) * answer.key.max_points,
            gaps=[point.text for point in analysis.records if not covered[point.point]],
            doubt=0.9 if is_flagged else 0.1,
            reason="unsure" if is_flagged else "",
            details=[
                Verdict(index, "covered" if is_covered else "missing", float(is_covered), None, None)
                for index, is_covered in enumerate(covered)
            ],
            analyses={"reference": analysis.digest},
        )


class LearningSubstringSystem(SubstringSystem):
    """Shifts every suggestion by its mean error on the teacher's marks."""

    learns = True


def build_answers(texts, key=COLOUR_KEY, question_id="Q1"):
    """Return an answer for each student and text in the mapping `texts`."""
    question = Question(question_id, question_id)
    return [
        Answer(f"{student}/{question_id}", question, key, text, Student(student, f"Student {student}"))
        for student, text in texts.items()
    ]


@dataclass
class StoredQuiz:
    database: Database
    name: str = "flag"
    system: object = SubstringSystem

    def store(self, answers, mark=True):
        """Store `answers` as the next version without an import's checks, and mark them as `grade` does."""
        self.answers = list(answers)
        with self.database.begin_write() as connection:
            self.version = save_version(connection, self.name, "file", Batch("plain", self.answers), "")
        self.dataset_id = self.version.dataset_id
        if mark:
            set_marking_system(self.database, self.run(self.system), self.system)
        return self

    def run(self, system, **settings):
        [run] = Pipeline(self.database, [self.version], [find_system(system)], [Settings(**settings)]).run()
        return run

    def change_key(self, **fields):
        self.store(replace(answer, key=replace(answer.key, **fields)) for answer in self.answers)

    def change_answer(self, student, **fields):
        self.store(replace(answer, **fields) if answer.student_key == student else answer for answer in self.answers)

    def load(self):
        return load_final_marks(self.database, self.dataset_id)

    def get(self, student):
        return next(marked for marked in self.load().answers if marked.answer.student_key == student)

    def decide(self, student, snapshot=None, **fields):
        marked = self.get(student)
        decision = Decision(marked.answer.name, snapshot or marked.snapshot, **fields)
        return save_decisions(self.database, self.dataset_id, [decision]).decision_ids

    def list_teacher_marks(self):
        return {item.answer.student_key: item.points for item in self.load().answers if item.is_teacher_mark}

    def list_comments(self):
        return {item.answer.student_key: item.comment for item in self.load().answers if item.comment}
