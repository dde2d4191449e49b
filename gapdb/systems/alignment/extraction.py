"""Selects the source of a text's triples: the parse, a custom extractor or a file (section 8.1)."""

from collections.abc import Iterator, Mapping

from gapdb.domain.analyses import Triple
from gapdb.domain.analysis_cache import AnalysisCache, Analyzer
from gapdb.domain.settings import Settings
from gapdb.nlp.parsing import parse_texts
from gapdb.nlp.resources import PARSER
from gapdb.nlp.triples import extract_triples
from gapdb.nlp.words import normalize_wording
from gapdb.systems.code_digest import hash_code
from gapdb.systems.plugins import load_object

VERSION = 1


def get_extractor_signature(settings: Settings) -> tuple[object, ...]:
    code_digest = hash_code(load_object(settings.extractor)) if settings.extractor else None
    return VERSION, PARSER, code_digest, settings.get_signature("triples", "extractor")


def build_triple_analyzer(
    settings: Settings, overrides: Mapping[str, list[Triple]], analysis_cache: AnalysisCache
) -> Analyzer[tuple[str, str]]:
    """Return an analyzer of (text, question) pairs. The question may hold a pronoun's antecedent."""
    extract = load_object(settings.extractor) if settings.extractor else extract_triples

    def compute_triples(inputs: list[tuple[str, str]]) -> Iterator[list[Triple]]:
        texts, questions = (parse_texts(column, analysis_cache) for column in zip(*inputs, strict=True))
        for text, question in zip(texts, questions, strict=True):
            yield overrides.get(normalize_wording(text.text)) or list(extract(text, question))

    return Analyzer("triples", get_extractor_signature(settings), (Triple,), compute_triples)
