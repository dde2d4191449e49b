"""Lays out an explanation as tables, highlighted texts and a pair of graphs."""

import textwrap
from dataclasses import asdict
from itertools import pairwise
from typing import Any

from gapdb.domain.analyses import Triple
from gapdb.domain.keypoints import Verdict
from gapdb.domain.reports import Explanation, Rows
from gapdb.exports.pages import render_template

MIN_LISTED_PAIRS = 25
NODE_SPACING_PIXELS = 74
NODE_LINE_LENGTH = 26
GAP_TAG = "gap"

Segments = list[tuple[str, list[str]]]


def list_texts(explanation: Explanation) -> list[tuple[str, str]]:
    """Return the question, the references and the answer, each after its role."""
    references = explanation.references
    roles = ["Reference"] if len(references) == 1 else ["Possible reference"] * len(references)
    answer = explanation.answer
    return [("Question", answer.key.question), *zip(roles, references, strict=True), ("Answer", answer.text)]


def build_explanation_tables(explanation: Explanation) -> dict[str, Rows]:
    """Return the tables that have rows, by title."""
    answer, node_pairs = explanation.answer, explanation.node_pairs
    words = {-1: "ROOT"} | {token.token: token.word for token, _ in explanation.tokens}
    pair_count = max(MIN_LISTED_PAIRS, sum(is_kept for _, is_kept in node_pairs))
    pair_note = f" (the best {pair_count} of {len(node_pairs)})" if len(node_pairs) > pair_count else ""
    judgements: dict[str, Any] = {**dict(answer.marks), "teacher": answer.teacher_mark, "label": answer.label}
    judgements["gaps"] = None if answer.gaps is None else list(answer.gaps) or "none"
    judgements = {name: value for name, value in judgements.items() if value is not None}
    triple_fields = ("subject", "predicate", "object")
    arc_fields = ("arc_type", "criterion", "matched_arcs", "association", "governor_relevance", "dependent_relevance")
    tables = {
        "Suggested": [
            _get_fields(grade, "protocol", "points", "label", "doubt", "reason")
            for grade in explanation.grades
            if grade.points is not None or grade.label or grade.reason
        ],
        "Gaps": [_get_fields(gap, "gap", "gap_case") for gap in explanation.gaps],
        "Human judgement": [judgements] if judgements else [],
        "Key points": [
            _get_fields(point, "text", "weight")
            | _get_fields(verdict, "verdict", "probability")
            | _get_fields(evidence, "entailment", "sense_coverage", "arc_coverage")
            | {"evidence": answer.text[verdict.evidence_start or 0 : verdict.evidence_end or 0]}
            for point, verdict, evidence in explanation.points
        ],
        "Reference triples": [_get_fields(triple, *triple_fields) for triple in explanation.reference_triples],
        "Answer triples": [_get_fields(triple, *triple_fields) for triple in explanation.answer_triples],
        f"Node pairs{pair_note}": [asdict(pair) | {"kept": is_kept} for pair, is_kept in node_pairs[:pair_count]],
        "Scored tokens": [
            _get_fields(token, "word", "token_type", "aligned_word")
            | _get_fields(node, "avg_out_dep", "avg_in_dep", "avg_context_relevance", "effective_score")
            for token, node in explanation.tokens
            if node
        ],
        "Arcs": [
            {"arc": f"{arc.relation}({words[arc.governor]}, {words[arc.dependent]})"} | _get_fields(arc, *arc_fields)
            for arc in explanation.arcs
        ],
    }
    return {title: rows for title, rows in (tables | explanation.system_outputs).items() if rows}


def _get_fields(record: object | None, *names: str) -> dict[str, Any]:
    return {name: None if record is None else getattr(record, name) for name in names}


def layout_graph(triples: list[Triple]) -> dict[str, Any]:
    """Return one graph's nodes in a column, each with its `y`, and its edges as two `y` values and a predicate."""
    texts = {text.lower(): text for triple in triples for text in (triple.subject, triple.object) if text}
    nodes: dict[str, dict[str, Any]] = {
        name: {
            "y": 70 + NODE_SPACING_PIXELS * index,
            "text": text,
            "lines": textwrap.wrap(text, NODE_LINE_LENGTH, max_lines=3, placeholder="…"),
        }
        for index, (name, text) in enumerate(texts.items())
    }
    edges = [
        (nodes[triple.subject.lower()]["y"], nodes[triple.object.lower()]["y"], triple.predicate or "")
        for triple in triples
        if triple.object
    ]
    return {"nodes": nodes, "edges": edges}


def segment_by_spans(text: str, spans: list[tuple[int | None, int | None, str]]) -> Segments:
    """Split `text` at the ends of `spans`. Return each segment with the distinct tags of the spans that cover it."""
    located_spans = [(start, end, tag) for start, end, tag in spans if start is not None and end is not None]
    offsets = sorted({0, len(text), *(offset for start, end, _ in located_spans for offset in (start, end))})
    return [
        (text[left:right], list({tag: None for start, end, tag in located_spans if start <= left and right <= end}))
        for left, right in pairwise(offsets)
    ]


def segment_evidence(text: str, verdicts: list[Verdict]) -> Segments:
    """Tag the evidence of each of `verdicts` with its number, counted from 1."""
    spans = [(verdict.evidence_start, verdict.evidence_end, str(number)) for number, verdict in enumerate(verdicts, 1)]
    return segment_by_spans(text, spans)


def build_explanation_context(explanation: Explanation) -> dict[str, Any]:
    """Return the variables of templates/explanation.html. Gaps are drawn only if their reference is known."""
    gaps = explanation.gaps if len(explanation.references) == 1 else []
    gap_spans = [(gap.span_start, gap.span_end, GAP_TAG) for gap in gaps]
    return {
        "explanation": explanation,
        "tables": build_explanation_tables(explanation),
        "graphs": [layout_graph(triples) for triples in (explanation.reference_triples, explanation.answer_triples)],
        "reference_segments": [segment_by_spans(text, gap_spans) for text in explanation.references],
        "answer_segments": segment_evidence(explanation.answer.text, [verdict for _, verdict, _ in explanation.points]),
    }


def render_explanation(explanation: Explanation) -> str:
    return render_template("explanation_page.html", **build_explanation_context(explanation))
