"""Converts the marks in an export into teacher's marks for the key's questions, and one record for the others."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gapdb.domain.keys import Key
from gapdb.domain.platform_grades import PlatformGrade
from gapdb.sources.quiz.export import Export
from gapdb.sources.quiz.submissions import Response, Slot, Submission

MIN_WRITTEN_ANSWER_WORDS = 5
PROPORTION_TOLERANCE = 0.03
DELETED_COLUMNS_REASON = (
    "the questions' numbers have gaps, so the file may lack some questions. Import the unchanged download, together "
    "with the Grades report"
)


class PlatformMarks:
    """The marks in `export`, given the key of each matched slot."""

    def __init__(self, export: Export, keys: Mapping[Slot, Key]) -> None:
        self.export, self.keys = export, keys
        responses_by_slot: dict[Slot, list[Response]] = defaultdict(list)
        for submission in export.submissions if export.layout.has_marks else ():
            for slot, response in submission.responses.items():
                responses_by_slot[slot].append(response)
        self._unmarked_slots = {
            slot for slot, responses in responses_by_slot.items() if slot not in keys and _seems_unmarked(responses)
        }
        self._highest_points = {
            slot: max(response.points or 0.0 for response in responses) for slot, responses in responses_by_slot.items()
        }

    def get_teacher_mark(self, submission: Submission, slot: Slot) -> float | None:
        """Return the mark that the answer already has on the platform, on the key's scale."""
        response, key_max_points = submission.responses[slot], self.keys[slot].max_points
        if response.points is None:
            return self._infer_mark(submission, slot)
        if response.max_points == 0 or not (response.points or (response.is_zero_final and response.text)):
            return None
        scale = key_max_points / response.max_points if response.max_points else 1.0
        points = _snap(response.points * scale, 2 * submission.rounding_error * scale)
        return min(max(round(points, 4), 0.0), key_max_points)

    def _infer_mark(self, submission: Submission, slot: Slot) -> float | None:
        """A finished grade determines each mark if it is full or zero, or if only one question was answered."""
        if submission.grade is None or not submission.max_grade or not submission.responses[slot].text:
            return None
        fraction, key_max_points = submission.grade / submission.max_grade, self.keys[slot].max_points
        if fraction <= 0 or fraction >= 1:
            return key_max_points if fraction >= 1 else 0.0
        answer_count = sum(bool(response.text) for response in submission.responses.values())
        if answer_count > 1 or submission.lacks_questions or not submission.responses.keys() <= self.keys.keys():
            return None
        total_max_points = self._sum_key_max_points(submission)
        points = round(_snap(fraction * total_max_points, 0.005 * total_max_points / submission.max_grade), 4)
        return points if points <= key_max_points else None

    def _sum_key_max_points(self, submission: Submission) -> float:
        return sum(self.keys[slot].max_points for slot in submission.responses if slot in self.keys)

    def build_grade(self, submission: Submission) -> PlatformGrade:
        keyed = {slot: response for slot, response in submission.responses.items() if slot in self.keys}
        if not self.export.layout.has_marks:
            return PlatformGrade(len(keyed))
        if submission.lacks_questions:
            return PlatformGrade(len(keyed), subtotal_reason=DELETED_COLUMNS_REASON)
        unkeyed = {slot: response for slot, response in submission.responses.items() if slot not in self.keys}
        if unknown_slots := [
            slot for slot, response in unkeyed.items() if self._is_unknown(submission, slot, response)
        ]:
            return PlatformGrade(len(keyed), subtotal_reason=self._describe_unknown(unknown_slots))
        points = [response.points or 0.0 for response in unkeyed.values()]
        max_grade, key_max_points = submission.max_grade, self._sum_key_max_points(submission)
        platform_max_points = sum(self._get_max_points(slot, response) for slot, response in unkeyed.items())
        if max_grade and any(response.max_points is None for response in unkeyed.values()):
            # The export has only the quiz's maximum, so the key's maximums are taken to be the platform's.
            if platform_max_points > max_grade - key_max_points + 1e-6:
                reason = (
                    f"the key's questions are worth {key_max_points:g}, which with the others exceeds {max_grade:g}"
                )
                return PlatformGrade(len(keyed), subtotal_reason=f"{reason}. Give each the platform's max_points")
            platform_max_points = max_grade - key_max_points
        elif max_grade and unkeyed and (unit := self._find_mark_unit(submission, keyed)):
            points = [_snap(value / unit, submission.rounding_error / unit) * unit for value in points]
            platform_max_points = max_grade - key_max_points * unit
        if max_grade and max_grade - platform_max_points <= submission.rounding_error * len(unkeyed):
            max_grade = None  # the key's questions carry no marks on the platform
        is_divided = all(
            self.get_teacher_mark(submission, slot) is not None for slot, response in keyed.items() if response.text
        )
        grade = None if is_divided or not max_grade else submission.grade
        return PlatformGrade(
            len(keyed), max_grade, sum(points, submission.adjustment), float(platform_max_points), grade
        )

    def _is_unknown(self, submission: Submission, slot: Slot, response: Response) -> bool:
        if response.max_points == 0 or response.points or (response.points == 0 and response.is_zero_final):
            return False
        if response.points is None and response.max_points is None and response.is_manual:
            return True  # not even the question's share of the grade is known
        if not response.text:
            return False
        if response.is_manual is not None:
            return response.is_manual
        return slot in self._unmarked_slots or (response.points is None and bool(response.max_points))

    def _get_max_points(self, slot: Slot, response: Response) -> float:
        """Without a stated maximum, the highest mark in the export is a lower bound."""
        return self._highest_points[slot] if response.max_points is None else response.max_points

    def _find_mark_unit(self, submission: Submission, keyed: Mapping[Slot, Response]) -> float | None:
        """Undo the rounding of scaled marks: return 10/13 if the key says 4 where the report says 3.08 of 10."""
        scaled_max_points = sum(response.max_points or 0 for response in keyed.values())
        if not (submission.rounding_error and scaled_max_points and submission.max_grade):
            return None
        raw_total = round(2 * submission.max_grade * self._sum_key_max_points(submission) / scaled_max_points) / 2
        unit = submission.max_grade / max(raw_total, 0.5)
        errors = (
            abs(self.keys[slot].max_points * unit - (response.max_points or 0)) for slot, response in keyed.items()
        )
        return unit if max(errors) <= submission.rounding_error + 1e-9 else None

    def _describe_unknown(self, slots: Sequence[Slot]) -> str:
        listing = ", ".join(map(str, slots[:3])) + (f" and {len(slots) - 3} more" if len(slots) > 3 else "")
        remedy = self.export.layout.missing_marks_remedy
        return f"no marks are known for the questions that are not in the key ({listing}). {remedy}"

    def build_grades(self, submissions: Sequence[Submission]) -> dict[str, PlatformGrade]:
        """Return the grades by student key. If most students can have only a subtotal, all have one."""
        grades = {submission.student.key: self.build_grade(submission) for submission in submissions}
        grades = {student_key: grade for student_key, grade in grades.items() if grade.question_count}
        subtotal_reasons = [grade.subtotal_reason for grade in grades.values() if grade.subtotal_reason]
        full_question_count = max((grade.question_count for grade in grades.values()), default=0)
        for student_key, grade in grades.items():
            if grade.subtotal_reason and grade.question_count < full_question_count:
                grades[student_key] = replace(grade, unknown_reason=grade.subtotal_reason)
        comparable_count = sum(not grade.unknown_reason for grade in grades.values())
        if 2 * (len(subtotal_reasons) - (len(grades) - comparable_count)) > comparable_count:
            return {
                student_key: grade
                if grade.subtotal_reason
                else PlatformGrade(grade.question_count, subtotal_reason=subtotal_reasons[0])
                for student_key, grade in grades.items()
            }
        return grades

    def describe_grades(self, submissions: Sequence[Submission], grades: Mapping[str, PlatformGrade]) -> list[str]:
        notes = []
        if grades and all(grade.subtotal_reason for grade in grades.values()):
            reason = min(grades.values(), key=lambda grade: bool(grade.unknown_reason)).subtotal_reason
            notes.append(f"only subtotals can be given: {reason}")
            notes += [
                f"no subtotal for {key}: {grade.unknown_reason}"
                for key, grade in grades.items()
                if grade.unknown_reason
            ]
            return notes
        notes += [
            f"no total for {key}: {grade.subtotal_reason}" for key, grade in grades.items() if grade.subtotal_reason
        ]
        if any(grade.platform_max_points for grade in grades.values()):
            notes.append("the totals include the platform's marks for the questions that are not in the key")
        for submission in submissions:
            grade = grades.get(submission.student.key)
            if grade and grade.max_grade:
                share, key_max_points = (
                    grade.max_grade - grade.platform_max_points,
                    self._sum_key_max_points(submission),
                )
                if abs(share - key_max_points) > 1e-6:
                    notes.append(
                        f"the key's {key_max_points:g} marks are scaled to {round(share, 2):g}, in a quiz that is out "
                        f"of {grade.max_grade:g}"
                    )
                notes += self._describe_disproportions(submission, share / key_max_points)
        if kept_count := sum(grade.grade is not None for grade in grades.values()):
            notes.append(
                f"the platform's finished grade is kept for {kept_count:,} of the students. The export does not divide "
                "it among the questions; Moodle's Grades report does"
            )
        return list(dict.fromkeys(notes))

    def _describe_disproportions(self, submission: Submission, scale: float) -> list[str]:
        return [
            f"{slot} is worth {response.max_points:g} on the platform, but the key's max_points makes it worth "
            f"{round(self.keys[slot].max_points * scale, 2):g}"
            for slot, response in submission.responses.items()
            if slot in self.keys
            and response.max_points
            and abs(self.keys[slot].max_points * scale / response.max_points - 1) > PROPORTION_TOLERANCE
        ]


def _seems_unmarked(responses: Sequence[Response]) -> bool:
    """Where the export has no question types, written answers that all have 0 points are waiting for a mark."""
    texts = [response.text for response in responses if response.text]
    is_written = any(len(text.split()) >= MIN_WRITTEN_ANSWER_WORDS for text in texts) and 2 * len(set(texts)) > len(
        texts
    )
    return is_written and not any(response.points for response in responses)


def _snap(points: float, tolerance: float) -> float:
    """Return the nearest multiple of a quarter mark if it is within `tolerance` of `points`."""
    nearest = round(points * 4) / 4
    return nearest if abs(nearest - points) <= tolerance + 1e-9 else points
