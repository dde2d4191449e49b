"""Sentence embeddings from all-MiniLM-L6-v2, computed by OpenVINO from the published safetensors weights."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from gapdb.nlp.resources import ensure_hub_model, translate_load_errors
from gapdb.util.arrays import Array
from gapdb.util.caching import thread_safe_cache
from gapdb.util.iteration import split_chunks

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
EMBEDDING_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
EMBEDDING_SHA256 = {
    "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
}
WINDOW_TOKEN_COUNT = 256
"""The model's `max_seq_length`. A longer text is split into windows, and pooled over all of them."""
TOKENS_PER_BATCH = 2_048


class SentenceEncoder:
    def __init__(self, directory: Path) -> None:
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        from gapdb.nlp.openvino_runtime import ov

        self._config = json.loads((directory / "config.json").read_text())
        self._weights = load_file(directory / "model.safetensors")
        self._tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in an answer is text
        options = {"INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False, "CPU_RUNTIME_CACHE_CAPACITY": 250}
        self._model = ov.Core().compile_model(_build_encoder(self._config, self._weights), "CPU", options)
        self._lock = Lock()

    def encode(self, texts: Sequence[str]) -> Array:
        """Return the mean of the token embeddings of each of `texts`, as a unit vector."""
        start_id, end_id = map(self._tokenizer.token_to_id, ("[CLS]", "[SEP]"))
        # Windows of equal length need no padding and no attention mask.
        windows_by_length = defaultdict(list)
        for row, encoding in enumerate(self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)):
            for token_ids in list(split_chunks(encoding.ids, WINDOW_TOKEN_COUNT - 2)) or [[]]:
                windows_by_length[len(token_ids) + 2].append((row, [start_id, *token_ids, end_id]))
        sums = np.zeros((len(texts), self._config["hidden_size"]), np.float32)
        for length, windows in windows_by_length.items():
            for batch in split_chunks(windows, TOKENS_PER_BATCH // length):
                embeddings = (
                    self._weights["embeddings.word_embeddings.weight"][np.array([token_ids for _, token_ids in batch])]
                    + self._weights["embeddings.position_embeddings.weight"][:length]
                    + self._weights["embeddings.token_type_embeddings.weight"][0]
                )
                with self._lock:
                    np.add.at(sums, [row for row, _ in batch], self._model(embeddings)[0].sum(axis=1))
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@thread_safe_cache
def load_sentence_encoder() -> SentenceEncoder:
    directory = ensure_hub_model(EMBEDDING_MODEL, EMBEDDING_REVISION, EMBEDDING_SHA256, "GAPDB_EMBEDDING_MODEL")
    with translate_load_errors(directory):
        return SentenceEncoder(directory)


def _build_encoder(config: dict[str, Any], weights: dict[str, Array]) -> Any:
    """Return BERT's encoder as an OpenVINO model, from summed input embeddings to the last hidden states."""
    from gapdb.nlp.openvino_runtime import op, ov

    hidden_size, head_count = config["hidden_size"], config["num_attention_heads"]

    def apply_linear(states: Any, name: str) -> Any:
        return op.add(op.matmul(states, weights[f"{name}.weight"], False, True), weights[f"{name}.bias"])

    def apply_layer_norm(states: Any, name: str) -> Any:
        normalized = op.mvn(states, np.array([-1]), True, config["layer_norm_eps"], "inside_sqrt")
        return op.add(op.multiply(normalized, weights[f"{name}.weight"]), weights[f"{name}.bias"])

    def apply_output(states: Any, residual: Any, name: str) -> Any:
        return apply_layer_norm(op.add(apply_linear(states, f"{name}.dense"), residual), f"{name}.LayerNorm")

    embeddings = op.parameter([-1, -1, hidden_size], np.float32)
    states = apply_layer_norm(embeddings, "embeddings.LayerNorm")
    head_shape, head_order = np.array([0, 0, head_count, hidden_size // head_count]), np.array([0, 2, 1, 3])
    for index in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        projections = (apply_linear(states, f"{layer}.attention.self.{name}") for name in ("query", "key", "value"))
        heads = [op.transpose(op.reshape(projection, head_shape, True), head_order) for projection in projections]
        attention = op.transpose(op.scaled_dot_product_attention(*heads), head_order)
        attention = op.reshape(attention, np.array([0, 0, hidden_size]), True)
        states = apply_output(attention, states, f"{layer}.attention.output")
        intermediate = op.gelu(apply_linear(states, f"{layer}.intermediate.dense"), "erf")
        states = apply_output(intermediate, states, f"{layer}.output")
    return ov.Model([states], [embeddings])
