"""Answers per second of whole marking on UNT, beside sentence-transformers' CrossEncoder on the bare pairs.

Needs the `bench` extra. Each side is timed on all cores, after its models are loaded. Give a dataset's name for
another than `unt`, and a stride to take every nth answer.
"""

import sys
import time
from collections.abc import Callable

from sentence_transformers import CrossEncoder

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.corpus import Answer
from gapdb.domain.settings import Settings
from gapdb.nlp.openvino_runtime import get_inference_precision
from gapdb.nlp.resources import ensure_entailment_files
from gapdb.sources.datasets.registry import read_public_dataset
from gapdb.systems.keypoints.system import KeyPoints


def measure_rate(process: Callable[[list[Answer]], object], answers: list[Answer]) -> float:
    process(answers[:2])
    start = time.perf_counter()
    process(answers)
    return len(answers) / (time.perf_counter() - start)


def main(dataset: str = "unt", stride: str = "2") -> float:
    """Print both rates, and return CrossEncoder's."""
    distinct = {(answer.text, answer.key): answer.strip_judgements() for answer in read_public_dataset(dataset).answers}
    answers = list(distinct.values())[:: int(stride)]
    cross_encoder = CrossEncoder(str(ensure_entailment_files()), device="cpu")
    baseline = measure_rate(
        lambda batch: cross_encoder.predict([(answer.text, answer.key.reference) for answer in batch]), answers
    )
    rate = measure_rate(lambda batch: KeyPoints(Settings(), AnalysisCache(), batch).suggest(batch, []), answers)
    print(f"{len(answers)} distinct answers of {dataset}, in {get_inference_precision()}")
    print(f"CrossEncoder: {baseline:.1f} pairs/s; keypoints: {rate:.1f} answers/s ({rate / baseline:.2f}x)")
    return baseline


if __name__ == "__main__":
    main(*sys.argv[1:])
