"""Judges a dataset's answers with one copy of the heads, calibrated to whatever examples it is given."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from gapdb.domain.corpus import Answer
from gapdb.domain.keypoints import Judgement
from gapdb.systems.keypoints import label_calibration
from gapdb.systems.keypoints.anomalies import EMPTY_ANOMALIES
from gapdb.systems.keypoints.checkpoint import Heads
from gapdb.systems.keypoints.features import AnswerEvidence, stack_inputs
from gapdb.systems.keypoints.judging import (
    Probabilities,
    apply_severity,
    estimate_doubt,
    judge_answer,
    predict_probabilities,
)
from gapdb.systems.keypoints.label_calibration import is_complete
from gapdb.systems.keypoints.logistic import apply_sigmoid, compute_logit
from gapdb.systems.keypoints.mark_calibration import TeacherScale
from gapdb.systems.keypoints.peers import PEER_FEATURE_COUNT, PeerFeatures
from gapdb.systems.keypoints.rules.marking_rules import build_equivalence_key
from gapdb.util.arrays import Array

MARK_NOISE, MARK_BIGRAM_WEIGHT = 0.2, 0.2
LABEL_NOISE, LABEL_BIGRAM_WEIGHT = 0.4, 1.5
HALF_CALIBRATED = 5
"""The number of judgements at which a rater's habit counts as much as the default."""
MARKED_DOUBT_FACTOR = 0.75
"""With many marks on its question, an answer's doubt falls to this share."""


class Grader:
    def __init__(
        self,
        dataset: Sequence[Answer],
        evidence: Mapping[str, AnswerEvidence],
        use_class: bool,
        adapter_families: frozenset[str],
    ) -> None:
        """`evidence` is by answer name. On `adapter_families` it is too good to fit the heads to."""
        self._answers = {answer.name: answer for answer in dataset}
        self._evidence, self._use_class, self._adapter_families = evidence, use_class, adapter_families
        self._names = {
            question: [answer.name for answer in answers] for question, answers in _group_by_question(dataset).items()
        }
        self._peers = {
            question: PeerFeatures([self._answers[name].text for name in names], [evidence[name] for name in names])
            for question, names in self._names.items()
        }
        self._rows = {name: row for names in self._names.values() for row, name in enumerate(names)}
        self._uncalibrated: dict[tuple[Heads, float, str], Judgement] = {}

    def grade(
        self, answers: Sequence[Answer], examples: Sequence[Answer], heads: Heads, severity: float
    ) -> list[Judgement]:
        examples = [
            example for example in examples if self._evidence[example.name].profile.oddity not in EMPTY_ANOMALIES
        ]
        marked = [example for example in examples if example.mark is not None]
        labelled = [example for example in examples if is_complete(example) is not None]
        questions = {answer.question.name for answer in answers}
        names = (
            [name for question in questions for name in self._names[question]]
            if examples
            else [answer.name for answer in answers]
        )
        names = list(dict.fromkeys([*sorted(names), *(example.name for example in marked)]))
        if labelled:
            judgements = {
                name: self._judge(name, probabilities, heads, severity)
                for name, probabilities in self._fit_labels(names, labelled, heads).items()
            }
        else:
            judgements = {name: self._judge_uncalibrated(name, heads, severity) for name in names}
        if marked:
            judgements |= self._fit_marks(judgements, marked, questions, heads)
        return [judgements[answer.name] for answer in answers]

    def _judge(self, name: str, probabilities: Probabilities, heads: Heads, severity: float) -> Judgement:
        answer = self._answers[name]
        judgement = judge_answer(
            self._evidence[name], probabilities, answer.key, answer.text, heads.coefficients["doubt"]
        )
        if not severity or not self._is_adjustable(name, judgement) or judgement.score in (0, 1):
            return judgement
        return replace(judgement, score=float(apply_severity(np.array(judgement.score), severity)))

    def _judge_uncalibrated(self, name: str, heads: Heads, severity: float) -> Judgement:
        if (cache_key := (heads, severity, name)) not in self._uncalibrated:
            self._uncalibrated[cache_key] = self._judge(
                name, predict_probabilities(self._evidence[name], heads.coefficients), heads, severity
            )
        return self._uncalibrated[cache_key]

    def _is_adjustable(self, name: str, judgement: Judgement) -> bool:
        """A mark scheme states what each point earns, so no scale applies to it."""
        return not judgement.is_final and not self._answers[name].key.points

    def _fit_labels(self, names: list[str], examples: list[Answer], heads: Heads) -> dict[str, Probabilities]:
        unseen = [example for example in examples if example.question.family not in self._adapter_families]
        rows = (
            row
            for example in unseen
            for row in label_calibration.generate_label_rows(example, self._evidence[example.name])
        )
        coefficients = label_calibration.fit_coefficients(rows, heads.coefficients, label_calibration.L2_PENALTIES)
        strictness = HALF_CALIBRATED / (HALF_CALIBRATED + len(examples))

        def predict(selected_names: list[str]) -> tuple[list[Probabilities], Array]:
            predictions = [
                predict_probabilities(self._evidence[name], coefficients, strictness) for name in selected_names
            ]
            return predictions, np.c_[
                compute_logit(np.array([prediction.complete for prediction in predictions])),
                self._get_peer_features(selected_names),
            ]

        # On gold gaps alone, the peer features were of no help.
        has_label = np.array([bool(example.label) for example in unseen], bool)
        example_inputs, targets = (
            predict([example.name for example in unseen])[1],
            np.array(list(map(is_complete, unseen)), float),
        )
        calibration = label_calibration.fit_peer_calibration(example_inputs[has_label], targets[has_label])
        calibration = label_calibration.match_pass_rate(calibration, example_inputs, targets)
        predictions, inputs = predict(names)
        contradictory = apply_sigmoid(
            stack_inputs([self._evidence[name] for name in names], "contradictory") @ coefficients["contradictory"]
        )
        has_labels = any(example.label for example in examples)
        columns = zip(
            names,
            predictions,
            label_calibration.apply_calibration(inputs, calibration).tolist(),
            contradictory.tolist(),
            strict=True,
        )
        by_name = {
            name: replace(prediction, complete=complete, contradictory=probability if has_labels else None)
            for name, prediction, complete, probability in columns
        }
        for question, question_examples in _group_by_question(examples).items():
            if all(name in by_name for name in self._names[question]):
                wrong = [example for example in question_examples if example.label not in (None, "correct")]
                self._propagate_labels(
                    by_name,
                    question,
                    "complete",
                    {example.name: bool(is_complete(example)) for example in question_examples},
                )
                self._propagate_labels(
                    by_name,
                    question,
                    "contradictory",
                    {example.name: example.label == "contradictory" for example in wrong},
                )
        return by_name

    def _propagate_labels(
        self, probabilities: dict[str, Probabilities], question: str, field: str, targets: dict[str, bool]
    ) -> None:
        if not targets:
            return
        names, rows = self._names[question], [self._rows[name] for name in targets]
        values = np.array([getattr(probabilities[name], field) for name in names])
        errors, variances = np.array(list(targets.values())) - values[rows], 0.3 + 2 * values * (1 - values)
        values += self._peers[question].propagate_errors(rows, errors, variances, LABEL_NOISE, LABEL_BIGRAM_WEIGHT)
        for name, value in zip(names, np.clip(values, 0.01, 0.99).tolist(), strict=True):
            probabilities[name] = replace(probabilities[name], **{field: value})

    def _fit_marks(
        self, judgements: dict[str, Judgement], marked: list[Answer], questions: set[str], heads: Heads
    ) -> dict[str, Judgement]:
        def build_inputs(names: list[str]) -> tuple[Array, Array]:
            features = np.c_[
                stack_inputs([self._evidence[name] for name in names], "score"), self._get_peer_features(names)
            ]
            return np.array([judgements[name].score for name in names]), features

        teacher_scores = {example.name: (example.mark or 0.0) / example.key.max_points for example in marked}
        adjustable = [name for name in teacher_scores if self._is_adjustable(name, judgements[name])]
        scale = TeacherScale.fit(*build_inputs(adjustable), np.array([teacher_scores[name] for name in adjustable]))
        examples_by_question, calibrated = _group_by_question(marked), {}
        for question in questions:
            names = self._names[question]
            marked_names = [example.name for example in examples_by_question.get(question, ())]
            scores, features = build_inputs(names)
            scores = np.where(
                [self._is_adjustable(name, judgements[name]) for name in names], scale.apply(scores, features), scores
            )
            scores_by_equivalence = defaultdict(list)
            if rows := [self._rows[name] for name in marked_names]:
                errors = np.array([teacher_scores[name] for name in marked_names]) - scores[rows]
                scores += self._peers[question].propagate_errors(
                    rows, errors, 0.2 + 0.6 * (1 - scores), MARK_NOISE, MARK_BIGRAM_WEIGHT
                )
                for name in marked_names:
                    scores_by_equivalence[self._get_equivalence(name)].append(teacher_scores[name])
            doubt_factor = 1 - (1 - MARKED_DOUBT_FACTOR) * len(rows) / (len(rows) + 1)
            for name, score in zip(names, np.clip(scores, 0, 1).tolist(), strict=True):
                judgement = judgements[name]
                if equal_scores := rows and scores_by_equivalence.get(self._get_equivalence(name)):
                    is_unanimous = max(equal_scores) == min(equal_scores)
                    calibrated[name] = replace(
                        judgement,
                        score=fmean(equal_scores),
                        doubt=float(not is_unanimous),
                        reasons=(),
                        is_final=is_unanimous,
                    )
                elif self._is_adjustable(name, judgement):
                    doubt = doubt_factor * estimate_doubt(self._evidence[name], score, heads.coefficients["doubt"])
                    calibrated[name] = replace(judgement, score=score, doubt=doubt)
        return calibrated

    def _get_equivalence(self, name: str) -> tuple[object, str]:
        answer = self._answers[name]
        return answer.key, build_equivalence_key(answer.text, answer.key)

    def _get_peer_features(self, names: list[str]) -> Array:
        if not self._use_class or not names:
            return np.zeros((len(names), PEER_FEATURE_COUNT))
        return np.array([self._peers[self._answers[name].question.name].features[self._rows[name]] for name in names])


def _group_by_question(answers: Iterable[Answer]) -> dict[str, list[Answer]]:
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.question.name].append(answer)
    return groups
