"""The key points of a key: the teacher's own, or those that its references split into."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.keypoints import KeyPoint
from gapdb.domain.keys import Key
from gapdb.nlp.words import normalize_text
from gapdb.systems.keypoints.preprocessing import MAX_SENTENCE_LENGTH, find_sentences, list_usable_references
from gapdb.systems.keypoints.rules.marking_rules import build_scheme_points
from gapdb.systems.keypoints.splitting import Piece, split_reference


def extract_key_points(key: Key, analysis_cache: AnalysisCache) -> list[KeyPoint]:
    """Return the points of `key`. Those cut from a reference have syntactic weights, which `weighting` refines."""
    if key.points:
        return build_scheme_points(key)
    points: list[KeyPoint] = []
    for reference_index in list_usable_references(key):
        text = key.references[reference_index].text
        pieces, needed = split_reference(text, analysis_cache)
        points += _merge_alternatives(reference_index, text, _cut_long_pieces(pieces, text), needed)
    return [replace(point, point=index) for index, point in enumerate(points)]


def _cut_long_pieces(pieces: list[Piece], text: str) -> Iterator[Piece]:
    for piece in pieces:
        if piece.end - piece.start <= MAX_SENTENCE_LENGTH:
            yield piece
            continue
        for start, end in find_sentences(text[piece.start : piece.end]):
            yield Piece(piece.start + start, piece.start + end, text[piece.start + start : piece.start + end])


def _merge_alternatives(
    reference_index: int, text: str, pieces: Iterator[Piece], needed: int | None
) -> Iterator[KeyPoint]:
    """Pieces joined by "or" become one point with several claims."""
    groups: list[list[Piece]] = []
    for piece in pieces:
        if piece.alternative and groups:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    for group in groups:
        first, start, end = group[0], group[0].start, group[-1].end
        yield KeyPoint(
            reference_index,
            0,
            text[start:end] if len(group) > 1 else re.sub(r"\s+", " ", first.claim) or text[start:end],
            "\n".join(normalize_text(piece.claim) for piece in group),
            # The members of one "A, B and C" each weigh less than a clause, and together more.
            round(1 / math.sqrt(first.member_count), 3),
            needed if first.optional else None,
            start,
            end,
        )
