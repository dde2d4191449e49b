"""How well the collapsed arcs agree with the Stanford parses that come with the UNT data.

Arcs are compared by their lemmas, since the two parsers tokenise differently.
"""

import re
from collections import Counter

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.nlp.dependencies import ROOT, extract_collapsed_arcs
from gapdb.nlp.parsing import parse_texts
from gapdb.sources.datasets import unt
from gapdb.sources.datasets.origins import ensure_dataset_files
from gapdb.sources.datasets.registry import read_public_dataset
from gapdb.systems.rte.preprocessing import preprocess_text

ARC = re.compile(r"([\w/]+)\((\S+?):[^:\s]+:\d+, (\S+?):[^:\s]+:\d+\)")


def main() -> None:
    answers = read_public_dataset("unt").answers
    _, files = ensure_dataset_files([f"{unt.ROOT}/parses/"], None)
    lines = {
        f"{file.name}.{index}": text for file in files for index, (_, text) in enumerate(unt.read_numbered_lines(file))
    }
    totals = {"labelled": Counter[str](), "unlabelled": Counter[str]()}
    for answer, doc in zip(
        answers, parse_texts([preprocess_text(answer.text) for answer in answers], AnalysisCache()), strict=True
    ):
        stanford_arcs = [tuple(part.lower() for part in arc) for arc in ARC.findall(lines[answer.name])]
        words = {token.i: token.lemma_.lower() for token in doc} | {ROOT: "root"}
        predicted_arcs = [
            (arc.relation, words[arc.governor], words[arc.dependent]) for arc in extract_collapsed_arcs(doc)
        ]
        for name, first_field in (("labelled", 0), ("unlabelled", 1)):
            predicted, expected = (
                Counter(arc[first_field:] for arc in side) for side in (predicted_arcs, stanford_arcs)
            )
            totals[name].update(
                both=(predicted & expected).total(), predicted=predicted.total(), expected=expected.total()
            )
    for name, count in totals.items():
        precision, recall = count["both"] / count["predicted"], count["both"] / count["expected"]
        print(f"{name}: precision {precision:.3f}, recall {recall:.3f}, of {count['expected']:,} arcs")


if __name__ == "__main__":
    main()
