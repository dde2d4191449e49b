"""ROUGE-2 between suggested and gold gaps."""

from collections.abc import Mapping, Sequence
from functools import cache

from gapdb.domain.reports import Rows

MATCH_COLUMNS = ("entry_id", "position", "human_position", "rouge_precision", "rouge_recall", "rouge_f1")


def compute_gap_matches(gaps: Mapping[int, Sequence[str]], human_gaps: Mapping[int, Sequence[str]]) -> Rows:
    """Return a row for each pair of a suggested and a gold gap of one entry. Both mappings are by entry id."""
    pairs = [
        (entry_id, position, human_position, gold_gap, gap)
        for entry_id, gold_gaps in human_gaps.items()
        for position, gap in enumerate(gaps.get(entry_id, ()))
        for human_position, gold_gap in enumerate(gold_gaps)
    ]
    if not pairs:
        return []
    from rouge_score import rouge_scorer, tokenizers

    scorer = rouge_scorer.RougeScorer(["rouge2"], tokenizer=tokenizers.DefaultTokenizer(use_stemmer=False))
    compute_rouge = cache(scorer.score)
    return [
        dict(zip(MATCH_COLUMNS, (*key, *map(float, compute_rouge(gold_gap, gap)["rouge2"])), strict=True))
        for *key, gold_gap, gap in pairs
    ]
