"""DeBERTa-v3 with the adapter's output layers, as an OpenVINO graph.

It computes what transformers does, with less work:

- the relative positions are projected once, here, and cut to the batch's length;
- a batch has one length, so there is no padding to mask;
- the attention scale is folded into the query weights.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gapdb.nlp.entailment.weights import Weights
from gapdb.nlp.openvino_runtime import op, ov
from gapdb.util.arrays import Array

Node = Any


def build_position_inputs(config: dict[str, Any], length: int) -> dict[str, Array]:
    """Return the inputs that depend only on the length.

    `buckets` has the embedding row of each distance from `-length` to `length - 1`. The other two
    pick, for each query i and key j, the product at distance i - j from a flattened table.
    """
    middle, distance = config["position_buckets"] // 2, np.arange(-length, length)
    log_distance = np.log(np.maximum(abs(distance), middle) / middle) / np.log(
        (config["max_position_embeddings"] - 1) / middle
    )
    bucket = np.where(
        abs(distance) <= middle, distance, np.sign(distance) * (np.ceil(log_distance * (middle - 1)) + middle)
    )
    i, j = np.indices((length, length))
    return {
        "buckets": np.clip(bucket + 2 * middle, 0, 4 * middle - 1).astype(np.int32),
        "by_query": (i * 2 * length + i - j + length).astype(np.int32),
        "by_key": (j * 2 * length + i - j + length).astype(np.int32),
    }


def build_graph(weights: Weights) -> Any:
    config = weights.config
    width, heads, layers = config["hidden_size"], config["num_attention_heads"], config["num_hidden_layers"]
    size, epsilon = width // heads, config["layer_norm_eps"]
    inputs = [
        words := op.parameter([-1, -1, width], np.float32, name="words"),
        buckets := op.parameter([-1], np.int32, name="buckets"),
        by_query := op.parameter([-1, -1], np.int32, name="by_query"),
        by_key := op.parameter([-1, -1], np.int32, name="by_key"),
    ]

    def apply_linear(node: Node, weight: Array, bias: Array) -> Node:
        return op.add(op.matmul(node, op.constant(weight, shared_memory=True), False, True), op.constant(bias))

    def apply_layer(node: Node, name: str) -> Node:
        return apply_linear(node, *weights.get_layer(name))

    def apply_layer_norm(node: Node, name: str) -> Node:
        gain, bias = weights.get_layer(f"{name}.LayerNorm")
        return op.add(op.multiply(op.mvn(node, [-1], True, epsilon, "inside_sqrt"), gain), bias)

    def split_heads(node: Node) -> Node:
        return op.transpose(op.reshape(node, [0, 0, heads, size], True), [0, 2, 1, 3])

    def score_positions(node: Node, projection: Sequence[Array], indices: Node) -> Node:
        weight, bias = projection
        table = (positions @ weight.T + bias).reshape(1, -1, heads, size).transpose(0, 2, 1, 3)
        products = op.matmul(node, op.gather(op.constant(np.ascontiguousarray(table)), buckets, 2), False, True)
        return op.gather(op.reshape(products, [0, 0, -1], True), indices, 2)

    positions = weights.get_tensor("deberta.encoder.rel_embeddings.weight")
    gain, bias = weights.get_layer("deberta.encoder.LayerNorm")
    positions = positions - positions.mean(axis=1, keepdims=True)
    positions = positions / np.sqrt(positions.var(axis=1, keepdims=True) + epsilon) * gain + bias

    hidden = apply_layer_norm(words, "deberta.embeddings")
    for layer_index in range(layers):
        name = f"deberta.encoder.layer.{layer_index}"
        to_query = [
            part / np.float32(np.sqrt(3 * size)) for part in weights.get_layer(f"{name}.attention.self.query_proj")
        ]
        to_key = weights.get_layer(f"{name}.attention.self.key_proj")
        key = split_heads(apply_linear(hidden, *to_key))
        value = split_heads(apply_layer(hidden, f"{name}.attention.self.value_proj"))
        query = split_heads(apply_linear(hidden, *to_query))
        relative = op.add(score_positions(query, to_key, by_query), score_positions(key, to_query, by_key))
        scores = op.add(op.matmul(query, key, False, True), relative)
        context = op.matmul(op.softmax(scores, 3), value, False, False)
        context = op.reshape(op.transpose(context, [0, 2, 1, 3]), [0, 0, width], True)
        hidden = apply_layer_norm(
            op.add(apply_layer(context, f"{name}.attention.output.dense"), hidden), f"{name}.attention.output"
        )
        inner = op.gelu(apply_layer(hidden, f"{name}.intermediate.dense"), "erf")
        hidden = apply_layer_norm(op.add(apply_layer(inner, f"{name}.output.dense"), hidden), f"{name}.output")

    first_token = op.reshape(op.slice(hidden, [0], [1], [1], [1]), [-1, width], False)
    answer_logits = apply_layer(op.gelu(apply_layer(first_token, "pooler.dense"), "erf"), "answer_output")
    token_logits = apply_layer(op.gelu(apply_layer(hidden, "segment_hidden"), "erf"), "segment_output")
    return ov.Model([answer_logits, token_logits], inputs)
