"""Reads the table of triples named by the `triples` setting."""

from collections import defaultdict
from pathlib import Path

from gapdb.domain.analyses import Triple
from gapdb.domain.errors import InputError
from gapdb.nlp.words import normalize_wording
from gapdb.sources.tables import read_records


def read_triples(path: Path) -> dict[str, list[Triple]]:
    """Return the triples in `path`, a table with text, subject, predicate and object, by normalised text."""
    triples = defaultdict(list)
    for location, row in read_records(path, ("text", "subject", "predicate", "object")):
        if not row["subject"]:
            raise InputError(f"{location}: the subject is empty; write one")
        triples[normalize_wording(row["text"])].append(
            Triple(row["subject"], row["predicate"] or None, row["object"] or None)
        )
    return triples
