"""Trains a LoRA adapter and the output layers of the entailment model. This module alone needs the `train` extra."""

import copy
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from gapdb.nlp.entailment.encoding import ANSWER_OUTPUTS, SEGMENT_OUTPUTS, EncodedPair
from gapdb.util.arrays import Array
from gapdb.util.console import show_progress

LORA_SCALE, LABEL_SMOOTHING, WARMUP_SHARE = 2.0, 0.05, 0.06
TYPICAL_TOKEN_COUNT = 140
"""Batches of longer examples hold fewer of them."""
OUTPUT_LAYERS = ("segment_hidden", "segment_output", "answer_output")
"""The layers that an adapter holds in full."""


@dataclass(frozen=True)
class Hyperparameters:
    learning_rate: float = 1e-3
    batch_size: int = 16
    trained_layer_count: int = 6
    """Only the top layers are trained, which saves the backward pass through the others."""
    score_loss_weight: float = 2.0


@dataclass(frozen=True)
class EncodedExample:
    pair: EncodedPair
    label: int
    """An index into ANSWER_OUTPUTS, or -1 if unknown."""
    score: float
    """NaN if unknown."""
    segment_targets: list[list[float]]
    """For each segment: 1 for each verdict that may be true (all 0 if unknown), then its importance or NaN."""


class LowRankLinear(torch.nn.Module):
    """A frozen linear layer plus `LORA_SCALE * up @ down`."""

    def __init__(self, base: torch.nn.Linear, up: torch.Tensor, down: torch.Tensor) -> None:
        super().__init__()
        self.base, self.up, self.down = base, torch.nn.Parameter(up / LORA_SCALE), torch.nn.Parameter(down)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.base(inputs) + inputs @ self.down.T @ (LORA_SCALE * self.up.T)  # type: ignore[no-any-return]


class AdaptedModel(torch.nn.Module):
    """Wraps a DeBERTa-v3 entailment classifier from transformers, and changes it in place."""

    def __init__(self, classifier: Any, adapter: Mapping[str, Array], trained_layer_count: int = 0) -> None:
        """If `adapter` has no output layers, they start as copies of the adapted classifier's."""
        super().__init__()
        self._initial_adapter = {name: tensor for name, tensor in adapter.items() if not name.startswith("classifier")}
        tensors = {name: torch.tensor(tensor).float() for name, tensor in adapter.items()}
        first_trained = classifier.config.num_hidden_layers - trained_layer_count
        trained_prefixes = (
            "pooler",
            *(f"deberta.encoder.layer.{index}." for index in range(first_trained, classifier.config.num_hidden_layers)),
        )
        classifier.requires_grad_(False)
        self.segment_hidden = copy.deepcopy(classifier.pooler.dense).requires_grad_(True)
        self.segment_hidden.weight.data += tensors["pooler.dense.up"] @ tensors["pooler.dense.down"]
        for name in (name.removesuffix(".up") for name in adapter if name.endswith(".up")):
            layer, up, down = classifier.get_submodule(name), tensors[f"{name}.up"], tensors[f"{name}.down"]
            if name.startswith(trained_prefixes):
                classifier.set_submodule(name, LowRankLinear(layer, up, down))
            else:
                layer.weight += up @ down
        self.deberta, self.pooler = classifier.deberta, classifier.pooler
        self.segment_output = _derive_layer(classifier, ("entailment", None, "neutral", "contradiction", None))
        self.answer_output = _derive_layer(classifier, (*ANSWER_OUTPUTS[:3], "entailment"))
        for name in (name for name in adapter if name.startswith(OUTPUT_LAYERS)):
            self.get_parameter(name).data.copy_(tensors[name])
        self._load_positions = self.deberta.encoder.get_rel_embedding

    def forward(self, token_ids: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the logits of ANSWER_OUTPUTS for each pair, and of SEGMENT_OUTPUTS for each token."""
        # transformers scores all 512 relative positions for every token; a batch needs only those within its length.
        encoder, table = self.deberta.encoder, self._load_positions()
        span = min(token_ids.shape[1], len(table) // 2)
        encoder.get_rel_embedding = lambda: table[len(table) // 2 - span : len(table) // 2 + span]
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = span
        hidden = self.deberta(input_ids=token_ids, attention_mask=mask).last_hidden_state
        return self.answer_output(self.pooler(hidden)), self.segment_output(
            functional.gelu(self.segment_hidden(hidden))
        )

    def export_adapter(self) -> dict[str, Array]:
        return self._initial_adapter | {
            name: (weight * (LORA_SCALE if name.endswith(".up") else 1)).detach().half().cpu().numpy()
            for name, weight in self.named_parameters()
            if weight.requires_grad
        }


def _derive_layer(classifier: Any, class_names: Sequence[str | None]) -> torch.nn.Linear:
    """Return a layer whose outputs start as the classifier's `class_names`, or as 0 for None."""
    layer = torch.nn.Linear(classifier.classifier.in_features, len(class_names))
    for row, name in enumerate(class_names):
        for target, source in zip(layer.parameters(), classifier.classifier.parameters(), strict=True):
            target.data[row] = source.data[classifier.config.label2id[name]] if name else 0
    return layer


def train_adapter(
    classifier: Any,
    epochs: Sequence[Sequence[EncodedExample]],
    hyperparameters: Hyperparameters,
    seed: int,
    initial_adapter: Mapping[str, Array],
) -> dict[str, Array]:
    """Train on a GPU if there is one, and otherwise on the CPU. Return the adapter's tensors."""
    torch.manual_seed(seed)
    rng, device = random.Random(seed), "cuda" if torch.cuda.is_available() else "cpu"
    model = AdaptedModel(classifier, initial_adapter, hyperparameters.trained_layer_count).to(device).eval()
    batches = [batch for examples in epochs for batch in _build_batches(examples, hyperparameters.batch_size, rng)]
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=hyperparameters.learning_rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARMUP_SHARE * len(batches)), 1 - step / len(batches))
    )
    with show_progress("Training the adapter", len(batches)) as advance:
        for batch in batches:
            with torch.autocast(
                device, torch.bfloat16, enabled=device == "cuda" or torch.cpu._is_avx512_bf16_supported()
            ):
                answer_logits, token_logits = model(*pad_pairs([example.pair for example in batch], device))
            _compute_loss(answer_logits.float(), token_logits.float(), batch, hyperparameters).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            advance(1)
    return model.export_adapter()


def pad_pairs(pairs: Sequence[EncodedPair], device: str) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the token ids and the attention mask."""
    lengths = np.array([len(pair.token_ids) for pair in pairs])
    mask = np.arange(lengths.max()) < lengths[:, None]
    token_ids = np.zeros(mask.shape, np.int64)
    token_ids[mask] = np.concatenate([pair.token_ids for pair in pairs])
    return torch.from_numpy(token_ids).to(device), torch.from_numpy(mask).long().to(device)


def _build_batches(
    examples: Sequence[EncodedExample], batch_size: int, rng: random.Random
) -> Iterator[list[EncodedExample]]:
    """Yield batches of similar length, in random order."""
    batches: list[list[EncodedExample]] = [[]]
    for example in sorted(examples, key=lambda example: len(example.pair.token_ids) * (1 + 0.1 * rng.random())):
        if len(batches[-1]) >= batch_size * min(1, TYPICAL_TOKEN_COUNT / len(example.pair.token_ids)):
            batches.append([])
        batches[-1].append(example)
    yield from rng.sample(batches, len(batches))


def _compute_loss(
    answer_logits: torch.Tensor,
    token_logits: torch.Tensor,
    batch: Sequence[EncodedExample],
    hyperparameters: Hyperparameters,
) -> torch.Tensor:
    device = answer_logits.device
    # For each token: its segment's targets, then a weight under which a segment's length does not count.
    token_targets = np.zeros((*token_logits.shape[:2], len(SEGMENT_OUTPUTS) + 1), np.float32)
    for row, example in enumerate(batch):
        boundaries = example.pair.boundaries
        for start, end, targets in zip(boundaries, boundaries[1:], example.segment_targets, strict=False):
            token_targets[row, start:end] = *targets, 1 / (end - start) / math.sqrt(len(example.segment_targets))
    allowed, importances, weights = torch.from_numpy(token_targets).to(device).split([4, 1, 1], dim=-1)
    labels = torch.tensor([example.label for example in batch], device=device)
    scores = torch.tensor([example.score for example in batch], device=device)

    log_probabilities, is_known = token_logits[..., :4].log_softmax(-1), allowed.amax(-1, keepdim=True)
    allowed_log_probability = (log_probabilities - 1e4 * (1 - allowed)).logsumexp(-1, keepdim=True)
    verdict_losses = -(1 - LABEL_SMOOTHING) * allowed_log_probability - LABEL_SMOOTHING * log_probabilities.mean(
        -1, keepdim=True
    )
    label_loss = functional.cross_entropy(
        answer_logits[:, :3], labels, ignore_index=-1, label_smoothing=LABEL_SMOOTHING, reduction="sum"
    )
    token_loss = (
        weights * (is_known * verdict_losses + _compute_fraction_losses(token_logits[..., 4:], importances))
    ).sum()
    score_loss = _compute_fraction_losses(answer_logits[:, 3], scores).sum()
    return (label_loss + token_loss + hyperparameters.score_loss_weight * score_loss) / hyperparameters.batch_size


def _compute_fraction_losses(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Return the cross-entropy against `targets` from 0 to 1, and 0 where a target is NaN."""
    smoothed = LABEL_SMOOTHING / 2 + (1 - LABEL_SMOOTHING) * targets.nan_to_num()
    return functional.binary_cross_entropy_with_logits(logits, smoothed, reduction="none") * ~targets.isnan()
