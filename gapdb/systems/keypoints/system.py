"""`keypoints` as a system."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from gapdb.domain.analysis_cache import Analysis, Analyzer
from gapdb.domain.corpus import Answer
from gapdb.domain.keypoints import Entailment, Evidence, Judgement, KeyPoint, Profile
from gapdb.domain.keys import Key
from gapdb.domain.settings import Settings
from gapdb.domain.suggestions import Suggestion
from gapdb.nlp.entailment.encoding import Pair, Prediction
from gapdb.nlp.parsing import load_parser
from gapdb.nlp.resources import PARSER
from gapdb.systems.base import System
from gapdb.systems.keypoints import checkpoint
from gapdb.systems.keypoints.anomalies import EMPTY_ANOMALIES
from gapdb.systems.keypoints.evidence import PreparedKey, gather_evidence
from gapdb.systems.keypoints.features import AnswerEvidence
from gapdb.systems.keypoints.gaps import GapStyle, build_gaps, fit_gap_style
from gapdb.systems.keypoints.grader import Grader
from gapdb.systems.keypoints.judging import COVERED_FROM
from gapdb.systems.keypoints.model_loading import get_model_signature, load_model
from gapdb.systems.keypoints.points import extract_key_points
from gapdb.systems.keypoints.rules.marking_rules import RULES_VERSION
from gapdb.systems.keypoints.weighting import weigh_points

FLAGGED_FROM = 0.25
"""The doubt from which an answer is sent for review."""


class KeyPoints(System):
    """Judges each key point of the reference, with an entailment model and with words, vectors and dependency arcs."""

    gives = frozenset({"gaps", "marks", "labels"})
    version = 3
    uses = ("use_class", "parts")
    learns = True
    uses_all_cores = True

    @classmethod
    def get_resource_signature(cls, settings: Settings) -> tuple[object, ...]:
        heads = [
            {head: values.tolist() for head, values in copy.coefficients.items()}
            for copy in checkpoint.read_heads(settings.parts)
        ]
        return PARSER, RULES_VERSION, get_model_signature(checkpoint.get_adapter_path(settings.parts)), heads

    @classmethod
    def get_model_loader(cls, settings: Settings) -> Callable[[], object]:
        adapter_path = checkpoint.get_adapter_path(settings.parts)
        return lambda: (load_parser(), load_model(adapter_path, get_model_signature(adapter_path)))

    def get_training_families(self) -> frozenset[str]:
        return checkpoint.read_adapter_families(self._adapter_path)

    def extract(self, answers: Sequence[Answer]) -> None:
        self._analyze_keys(answers)

    def align(self, answers: Sequence[Answer]) -> None:
        self._analyze_answers(answers)

    def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> list[Suggestion]:
        answers_by_heads = defaultdict(list)
        for answer in answers:
            answers_by_heads[checkpoint.select_unseen_heads(self._heads, answer.question.family)].append(answer)
        judgements = {
            answer.name: judgement
            for heads, group in answers_by_heads.items()
            for answer, judgement in zip(group, self._grader.grade(group, examples, heads, self.severity), strict=True)
        }
        style = fit_gap_style((example, self.evidence[example.name]) for example in examples if example.gaps)
        return [self._build_suggestion(answer, judgements[answer.name], style) for answer in answers]

    @cached_property
    def evidence(self) -> dict[str, AnswerEvidence]:
        """By the answer's name."""
        by_name = {}
        for name, (key_analysis, answer_analysis) in self._analyses.items():
            [profile], (whole, *evidence) = answer_analysis.get_records(Profile), answer_analysis.get_records(Evidence)
            by_name[name] = AnswerEvidence(
                profile, whole, [key_analysis.records[part.point or 0] for part in evidence], evidence
            )
        return by_name

    def _build_suggestion(self, answer: Answer, judgement: Judgement, style: GapStyle) -> Suggestion:
        evidence, (key_analysis, answer_analysis) = self.evidence[answer.name], self._analyses[answer.name]
        anomaly = evidence.profile.oddity
        reasons = [anomaly] if anomaly and anomaly not in EMPTY_ANOMALIES and not judgement.is_final else []
        reasons += judgement.reasons
        is_doubtful = judgement.doubt >= FLAGGED_FROM and not judgement.is_final
        return Suggestion(
            judgement.score * answer.key.max_points,
            judgement.label,
            build_gaps(evidence, judgement.verdicts, answer.key, style),
            judgement.doubt,
            "; ".join([*reasons, _describe_doubt(evidence, judgement)] if is_doubtful else reasons),
            judgement.verdicts,
            {"reference": key_analysis.digest, "pair": answer_analysis.digest},
            requires_teacher=bool(reasons),
        )

    @cached_property
    def _adapter_path(self) -> Path:
        return checkpoint.get_adapter_path(self.settings.parts)

    @cached_property
    def _heads(self) -> list[checkpoint.Heads]:
        return checkpoint.read_heads(self.settings.parts)

    @cached_property
    def _model_signature(self) -> tuple[str, ...]:
        return get_model_signature(self._adapter_path)

    @cached_property
    def _grader(self) -> Grader:
        return Grader(self.dataset, self.evidence, self.settings.use_class, self.get_training_families())

    @cached_property
    def _analyses(self) -> dict[str, tuple[Analysis, Analysis]]:
        key_analyses = self._analyze_keys(self.dataset)
        pairs = zip(self.dataset, self._analyze_answers(self.dataset), strict=True)
        return {answer.name: (key_analyses[answer.key], analysis) for answer, analysis in pairs}

    def _predict(self, pairs: Sequence[Pair]) -> list[Prediction]:
        return load_model(self._adapter_path, self._model_signature).predict(pairs) if pairs else []

    def _analyze_keys(self, answers: Sequence[Answer]) -> dict[Key, Analysis]:
        def compute_points(new_keys: list[Key]) -> list[list[KeyPoint]]:
            return weigh_points(
                new_keys, [extract_key_points(key, self.analysis_cache) for key in new_keys], self._predict
            )

        keys = list(dict.fromkeys(answer.key for answer in answers))
        signature = self.version, RULES_VERSION, PARSER, self._model_signature
        return dict(
            zip(
                keys,
                self.analysis_cache.analyse(Analyzer("key-points", signature, (KeyPoint,), compute_points), keys),
                strict=True,
            )
        )

    def _analyze_answers(self, answers: Sequence[Answer]) -> list[Analysis]:
        key_analyses = self._analyze_keys(answers)
        keys_by_digest = {analysis.digest: key for key, analysis in key_analyses.items()}

        @cache
        def prepare_key(digest: str) -> PreparedKey:
            return PreparedKey(keys_by_digest[digest], key_analyses[keys_by_digest[digest]].records)

        def compute_evidence(inputs: list[tuple[str, str]]) -> Iterator[list[Any]]:
            return gather_evidence(
                [(prepare_key(digest), text) for digest, text in inputs], self._predict, self.analysis_cache
            )

        analyzer = Analyzer("evidence", (self.version,), (Profile, Evidence, Entailment), compute_evidence)
        return self.analysis_cache.analyse(
            analyzer, [(key_analyses[answer.key].digest, answer.text) for answer in answers]
        )


def _describe_doubt(answer: AnswerEvidence, judgement: Judgement) -> str:
    """Name the point whose verdict leaves the most marks in doubt."""
    points = {point.point: point for point in answer.points}
    if not judgement.verdicts:
        return "unsure of the mark"
    closest = max(
        judgement.verdicts,
        key=lambda verdict: points[verdict.point].weight * (0.6 - abs(verdict.probability - COVERED_FROM)),
    )
    return f'unsure whether it says "{points[closest.point].text}"'
