"""Scores an answer against all the points of a reference in one pass, in batches of one length on all cores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from threading import Lock

import numpy as np

from gapdb.nlp.entailment.encoding import Pair, PairEncoder, Prediction
from gapdb.nlp.entailment.graph import build_graph, build_position_inputs
from gapdb.nlp.entailment.weights import Weights
from gapdb.nlp.openvino_runtime import get_inference_precision, ov
from gapdb.nlp.resources import ensure_entailment_files

TOKENS_PER_BATCH = 512
"""Enough to keep the matrix products efficient, and small enough for the processor's cache."""


class EntailmentModel:
    def __init__(self, adapter_path: Path, thread_count: int | None = None, precision: str | None = None) -> None:
        model_directory = ensure_entailment_files()
        self._weights = Weights(model_directory, adapter_path)
        options = {
            "PERFORMANCE_HINT": "THROUGHPUT",  # one batch per core is faster than one batch spread over the cores
            "ENABLE_CPU_PINNING": False,
            "INFERENCE_PRECISION_HINT": precision or get_inference_precision(),
            "CPU_RUNTIME_CACHE_CAPACITY": 250,  # more compiled shapes cost memory, and fewer cost time
        }
        options |= {"NUM_STREAMS": str(thread_count), "INFERENCE_NUM_THREADS": thread_count} if thread_count else {}
        with ThreadPoolExecutor(1) as pool:
            compilation = pool.submit(lambda: ov.Core().compile_model(build_graph(self._weights), "CPU", options))
            self._encoder = PairEncoder(model_directory)
        compiled_model = compilation.result()
        # With spare requests waiting, no core idles while another thread holds the GIL.
        self._queue = ov.AsyncInferQueue(
            compiled_model, 2 * compiled_model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
        )
        self._lock = Lock()

    def predict(self, pairs: Sequence[Pair]) -> list[Prediction]:
        if not (distinct_pairs := list(dict.fromkeys(pairs))):
            return []
        encoded_pairs, predictions = self._encoder.encode(distinct_pairs), {}
        vocabulary = np.unique(np.concatenate([pair.token_ids for pair in encoded_pairs]))
        embeddings = self._weights.read_embeddings(vocabulary.tolist())

        def collect_outputs(request: ov.InferRequest, rows: list[int]) -> None:
            outputs = (request.get_output_tensor(index).data for index in (0, 1))
            for row, answer_logits, token_logits in zip(rows, *outputs, strict=True):
                boundaries = encoded_pairs[row].boundaries
                sums = np.add.reduceat(token_logits[: boundaries[-1]], boundaries[:-1])
                predictions[distinct_pairs[row]] = Prediction(
                    answer_logits.astype(float), sums / np.diff(boundaries)[:, None]
                )

        with self._lock:
            self._queue.set_callback(collect_outputs)
            try:
                for rows in _group_by_length([len(pair.token_ids) for pair in encoded_pairs]):
                    words = embeddings[np.searchsorted(vocabulary, [encoded_pairs[row].token_ids for row in rows])]
                    self._queue.start_async(
                        {"words": words, **build_position_inputs(self._weights.config, words.shape[1])}, rows
                    )
            finally:
                self._queue.wait_all()
        return [predictions[pair] for pair in pairs]


def _group_by_length(lengths: list[int]) -> Iterator[list[int]]:
    """Yield the longest first, so that the cores finish together. Padding would make rounding depend on the batch."""
    for length, group in groupby(sorted(range(len(lengths)), key=lambda row: -lengths[row]), lengths.__getitem__):
        rows = list(group)
        batch_count = min(len(rows), -(-len(rows) * length // TOKENS_PER_BATCH))
        yield from (rows[start::batch_count] for start in range(batch_count))
