"""The input and output formats of the entailment model, shared by inference and training."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, cast

from tokenizers import Tokenizer

from gapdb.util.arrays import Array

ANSWER_OUTPUTS = ("entailment", "contradiction", "neutral", "score")
"""The logits for the whole hypothesis: three classes, then the mark as a fraction of the maximum."""
SEGMENT_OUTPUTS = ("covered", "partial", "missing", "contradicted", "importance")
"""The logits for each token of the hypothesis: four classes, then how much the question asks for it."""


class Pair(NamedTuple):
    premise: str
    segments: tuple[str, ...]
    """The hypothesis, cut into the consecutive parts that each get a verdict."""


class EncodedPair(NamedTuple):
    token_ids: list[int]
    boundaries: list[int]
    """Segment `i` is `token_ids[boundaries[i] : boundaries[i + 1]]`, and is never empty."""


class Prediction(NamedTuple):
    answer_logits: Array
    """In the order of ANSWER_OUTPUTS."""
    segment_logits: Array
    """A row of SEGMENT_OUTPUTS for each segment: the mean over its tokens."""


Predict = Callable[[Sequence[Pair]], list[Prediction]]


class PairEncoder:
    def __init__(self, model_directory: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(model_directory / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in an answer is text
        self._start, self._separator, self._unknown = (
            cast(int, self._tokenizer.token_to_id(token)) for token in ("[CLS]", "[SEP]", "[UNK]")
        )

    def encode(self, pairs: Sequence[Pair]) -> list[EncodedPair]:
        texts = list(dict.fromkeys(text for pair in pairs for text in (pair.premise, *pair.segments)))
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        ids_by_text = {text: encoding.ids or [self._unknown] for text, encoding in zip(texts, encodings, strict=True)}
        encoded_pairs = []
        for pair in pairs:
            premise_ids = [self._start, *ids_by_text[pair.premise], self._separator]
            segment_ids = [ids_by_text[segment] for segment in pair.segments]
            token_ids = [*premise_ids, *(token_id for ids in segment_ids for token_id in ids), self._separator]
            encoded_pairs.append(
                EncodedPair(token_ids, list(accumulate(map(len, segment_ids), initial=len(premise_ids))))
            )
        return encoded_pairs
