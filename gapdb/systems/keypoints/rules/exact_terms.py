"""Checks an answer against a wording made of terms: one term, a list, a sequence or a short sentence."""

import re
from collections.abc import Sequence
from functools import lru_cache

from gapdb.nlp.exact.notation import normalize_notation
from gapdb.nlp.exact.terms import (
    Term,
    compare_terms,
    find_term,
    find_terms,
    find_word_relation,
    is_same_term,
    is_sequence_requested,
    is_technical,
)
from gapdb.nlp.words import NUMBER_WORDS, STOP_WORDS
from gapdb.systems.keypoints.rules.findings import MATCH, MISMATCH, SEVERAL_ANSWERS, Finding

MAX_ITEM_TERM_COUNT = 3
_ITEM_SEPARATOR = re.compile(
    r"[,;\n/&•]|->|=>|\s[-<>+]\s|(?:^|\s)\(?\d[.)]\s|\.\s|\b(?:and|or|then|first(?:ly)?(?=[ ,]\D)|finally|lastly"
    r"|followed by)\b",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"\s*(?:[.;(]\s|\(|,? (?:because|since|which|as|due to|so that)\b|, "
    r"(?:it|they|this|through|in|at|by|from|where|an?)\b)",
    re.IGNORECASE,
)
_RETRACTION = re.compile(
    r"\b(?:actually,? no|no,? (?:wait|actually|sorry)|wait,? (?:no|actually)|(?:sorry|oops|no),? i meant?|scratch that"
    r"|on second thoughts?|i take that back|ignore that)\b|(?<=[.,!] )"
    r"(?:no,|actually\b|wait\b|sorry,|or rather\b|i mean\b)",
    re.IGNORECASE,
)
_FILLERS = frozenset({"answer", "called", "think", "known", "named", "use", "used", "uses", "name", "get", "gets"})


def split_retraction(text: str) -> tuple[str, str] | None:
    """Return the text before and after a self-correction such as "Actually no"."""
    match = _RETRACTION.search(text)
    return (text[: match.start()], text[match.end() :]) if match and text[: match.start()].strip() else None


@lru_cache(maxsize=8192)
def split_items(text: str) -> tuple[tuple[Term, ...], ...]:
    items = (find_terms(part.strip(" .")) for part in _ITEM_SEPARATOR.split(normalize_notation(text)))
    return tuple(filter(None, items))


def remove_known_terms(terms: Sequence[Term], *texts: str) -> list[Term]:
    known = [term for text in texts for term in find_terms(text)]
    return [
        term for term in terms if term.text not in _FILLERS and not any(is_same_term(other, term) for other in known)
    ]


@lru_cache(maxsize=4096)
def get_required_terms(wording: str, question: str) -> tuple[Term, ...]:
    """Return the terms of `wording` that the question does not give; all of them if it gives all."""
    return tuple(remove_known_terms(find_terms(wording), "" if "'s " in wording else question)) or find_terms(wording)


def find_confusion(wording: str, text: str, question: str, context: str = "") -> tuple[Term, Term] | None:
    """Return a term of `wording` that `text` lacks, and the near-spelled term that `text` has instead.

    `context` is the rest of the key, whose terms an answer may use freely.
    """
    expected_terms, actual_terms = find_terms(wording), find_terms(text)
    is_short = len(get_required_terms(wording, question)) <= 2 and len(actual_terms) <= len(expected_terms) + 3
    for index, expected in enumerate(expected_terms):
        if find_term(expected, actual_terms) is not None or (len(expected.text) == 1 and len(expected_terms) > 2):
            continue
        for actual_index, actual in enumerate(actual_terms):
            is_confusable = compare_terms(expected.text, actual.text, expected.is_symbol) == "confusable"
            if not is_confusable and not is_short:
                continue
            is_in_position = _has_same_neighbour(expected_terms, index, actual_terms, actual_index)
            if not is_confusable and not (is_short and is_in_position and _are_abbreviations(expected, actual)):
                continue
            if actual.is_negated != expected.is_negated or not remove_known_terms([actual], wording, context):
                continue
            is_distinctive = expected.is_symbol or (is_technical(expected.text) and is_technical(actual.text.lower()))
            if (
                is_short
                and (is_distinctive or len(actual_terms) <= 2)
                and expected in get_required_terms(wording, question)
            ):
                return expected, actual
            if is_distinctive and is_in_position and remove_known_terms([actual], question):
                return expected, actual
    return None


def _are_abbreviations(*terms: Term) -> bool:
    return all(term.is_symbol and len(term.text) > 1 and not term.text.islower() for term in terms)


def _has_same_neighbour(expected: Sequence[Term], index: int, actual: Sequence[Term], actual_index: int) -> bool:
    return any(
        0 <= index + offset < len(expected)
        and 0 <= actual_index + offset < len(actual)
        and is_same_term(expected[index + offset], actual[actual_index + offset])
        for offset in (-1, 1)
    )


def is_restatement(wording: str, text: str, question: str) -> bool:
    """Return whether `text` has the required terms of `wording` in the same order, and no other claim."""
    expected_terms, actual_terms = find_terms(wording), find_terms(text)
    required = get_required_terms(wording, question)
    if not required or len(actual_terms) > len(expected_terms) + len(find_terms(question)) + 2:
        return False
    indexes = [find_term(term, actual_terms) for term in expected_terms]
    pairs = [(term, index) for term, index in zip(expected_terms, indexes, strict=True) if index is not None]
    if not set(required) <= {term for term, _ in pairs} or remove_known_terms(actual_terms, wording, question):
        return False
    if any(term.is_negated != actual_terms[index].is_negated for term, index in pairs) or has_negation(
        text
    ) != has_negation(wording):
        return False
    # A word of the question in place of one of the wording changes the claim.
    has_additions = bool(remove_known_terms(actual_terms, wording))
    if has_additions and (len(pairs) < len(expected_terms) or not remove_known_terms(expected_terms, question)):
        return False
    positions = [index for _, index in pairs]
    return positions == sorted(positions) and _find_relators(text) <= _find_relators(wording) | _find_relators(question)


def has_negation(text: str) -> bool:
    return bool(re.search(r"\b(?:not|no|never|cannot|without)\b|n't\b", text, re.IGNORECASE))


def _find_relators(text: str) -> set[str]:
    """Return the function words and signs that can reverse a claim without changing its terms."""
    return set(re.findall(r"\b(?:by|from|to|or)\b|[<>+*=/]", text.lower()))


def remove_remark(text: str) -> tuple[str, str]:
    """Split `text` into its first clause and a trailing explanation or aside."""
    match = _REMARK.search(text, 2)
    return (
        (text[: match.start()], text[match.start() :])
        if match and not text[: match.start()].strip("(").isdigit()
        else (text, "")
    )


def check_term(wording: str, text: str, question: str) -> Finding | None:
    """Check a wording of a few terms, which an answer must give without a competing term."""
    required, actual_terms = get_required_terms(wording, question), find_terms(text)
    if not required:
        return None
    answer, remark = remove_remark(text)
    indexes = [index for term in required if (index := find_term(term, actual_terms)) is not None]
    if len(indexes) < len(required):
        return check_other_term(wording, text, question)
    if is_restatement(wording, text, question):
        return MATCH
    if all(actual_terms[index].is_negated for index in indexes) and not has_negation(wording):
        is_bare = len(actual_terms) <= len(find_terms(wording)) + 1
        return Finding("mismatch", "negates the expected answer") if is_bare else None
    if finding := check_extra_items([required], wording, answer, question):
        return finding
    if remark and is_restatement(wording, answer, question):
        has_competitor = any(
            _is_competitor(term, extra)
            for term in required
            for extra in remove_known_terms(find_terms(remark), wording, question)
        )
        return None if has_competitor or has_negation(remark) else MATCH
    return None


def check_other_term(wording: str, text: str, question: str) -> Finding | None:
    """Check for an answer whose one new term stands in place of the one required term that it lacks."""
    absent = remove_known_terms(get_required_terms(wording, question), text)
    is_choice = not remove_known_terms(find_terms(wording), question)
    extras = remove_known_terms(find_terms(text), wording, "" if is_choice else question)
    if len(absent) != 1 or len(extras) != 1 or has_negation(text) or has_negation(wording):
        return None
    [expected], [actual] = absent, extras
    relation, reason = (
        find_word_relation(expected.text, actual.text),
        f"has {actual.text} where the key has {expected.text}",
    )
    is_same_kind = relation == "sibling" and is_technical(expected.text) and is_technical(actual.text)
    is_opposite = relation == "antonym" and not re.search(r"\bthan\b", f"{wording} {text}")
    if is_same_kind or is_opposite or (expected.is_symbol and len(expected.text) == len(actual.text) == 1):
        return Finding("mismatch", reason)
    return (
        Finding("difference", reason)
        if relation == "sibling" or (not relation and is_technical(expected.text))
        else None
    )


def _is_competitor(expected: Term, actual: Term) -> bool:
    if compare_terms(expected.text, actual.text, expected.is_symbol) == "confusable":
        return True
    return find_word_relation(expected.text, actual.text) in ("antonym", "sibling")


def check_extra_items(
    expected_items: Sequence[Sequence[Term]], wording: str, text: str, question: str
) -> Finding | None:
    """Apply the list principle: in a bare list, each wrong extra item cancels a right one."""
    items = [
        item
        for item in split_items(text)
        if remove_known_terms(item, question) or len(split_items(text)) > len(expected_items)
    ]
    if any(len(remove_known_terms(item, question)) > MAX_ITEM_TERM_COUNT for item in items):
        return None
    expected_terms = [term for item in expected_items for term in item]
    extras = [
        item
        for item in items
        if not any(all(find_term(term, item) is not None for term in expected) for expected in expected_items)
        and remove_known_terms(item, wording)
        and not any(term.is_negated for term in item)
        and not any(
            find_word_relation(term.text, item[-1].text) in ("synonym", "derived", "hypernym")
            for term in expected_terms
        )
    ]
    if not extras or len(extras) == len(items):
        return None
    has_competitor = any(_is_competitor(term, other) for term in expected_terms for item in extras for other in item)
    is_bare = all(len(item) <= 2 for item in items) and has_no_grammar(text)
    if not is_bare and not (has_competitor and len(find_terms(text)) <= 6):
        return None
    if has_competitor or len(extras) > 1 or re.search(r"\bor\b", text):
        return Finding("mismatch", SEVERAL_ANSWERS.reason, max(0.0, 1 - len(extras) / len(expected_items)))
    return Finding("doubt", SEVERAL_ANSWERS.reason)


def has_no_grammar(text: str) -> bool:
    """Return whether `text` has too few function words to be more than a list."""
    return sum(word in STOP_WORDS - {"and", "or", "the", "a"} for word in text.lower().split()) <= 2


def get_list_items(wording: str) -> tuple[tuple[Term, ...], ...]:
    """Return the items of `wording` if it is a bare list of which all are required."""
    items = split_items(wording)
    is_list = len(items) > 1 and all(len(item) <= MAX_ITEM_TERM_COUNT for item in items)
    is_prose = re.search(
        r"\b(?:or|etc|e\.g|is|are|it|they|not|no|yes|because|if|any|(?:one|two|three) of)\b|[/\d{:]| - ",
        re.sub(r"(?:^|\s)\(?\d[.)]\s", " ", wording),
        re.IGNORECASE,
    )
    return items if is_list and not is_prose else ()


def check_list(wording: str, text: str, question: str) -> Finding | None:
    items = get_list_items(wording)
    actual_terms = find_terms(text)
    positions = [locate_item(item, items, actual_terms, question) for item in items]
    present_positions = [position for position in positions if position is not None]
    if any(actual_terms[position].is_negated for position in present_positions):
        return None
    is_bare = not remove_known_terms(actual_terms, wording, question)
    is_sequence = is_sequence_requested(question) or bool(re.search(r"\bthen\b|->|→", wording))
    if is_sequence and present_positions != sorted(present_positions):
        if re.search(r"\b(?:after|before|preced\w+|last|latest|above|below|bottom|outermost)\b|(?<![-=])>", text):
            return Finding("doubt", "may have the items in another order")
        return MISMATCH if is_bare and len(items) <= 3 else Finding("mismatch", "has the items in another order")
    if len(present_positions) < len(items):
        actual_items = split_items(text)
        absent = [term for item, position in zip(items, positions, strict=True) if position is None for term in item]
        extras = remove_known_terms(actual_terms, wording, question)
        is_list = all(len(item) <= 2 for item in actual_items) and all(len(item) <= 2 for item in items)
        is_list &= is_sequence or " and " in wording or _count_requested_items(question) == len(items)
        is_list &= all(find_term(term, actual_terms) is None for term in remove_known_terms(absent, question))
        if (
            present_positions
            and is_list
            and all(any(_is_competitor(term, extra) for term in absent) for extra in extras)
        ):
            return Finding("mismatch", "has only some of the items", len(present_positions) / len(items))
        return None
    required_items = [_get_distinctive_terms(item, items, question) for item in items]
    if finding := check_extra_items(required_items, wording, remove_remark(text)[0], question):
        return finding
    has_pairs = any(len(item) > 1 for item in required_items)
    if is_bare and (
        not has_pairs
        or all(
            any(all(find_term(term, actual) is not None for term in item) for actual in split_items(text))
            for item in required_items
        )
    ):
        return (
            MATCH
            if not re.search(r"\bor\b|(?<![-=])>", text)
            and (
                present_positions == sorted(present_positions)
                or (question.count("?") < 2 and not re.search(r"\band (?:wh|the|how|its)|respectively|_{2}", question))
            )
            else None
        )
    return None


def _count_requested_items(question: str) -> int | None:
    match = re.search(r"\b(?:two|three|four|five|six|seven)\b", question.lower())
    return int(NUMBER_WORDS[match[0]]) if match else None


def _get_distinctive_terms(item: Sequence[Term], items: Sequence[Sequence[Term]], question: str) -> list[Term]:
    """Return the terms of `item` that neither the question nor every other item has."""
    terms = [term for term in item if not all(find_term(term, list(other)) is not None for other in items)] or list(
        item
    )
    return remove_known_terms(terms, question) or terms


def locate_item(
    item: Sequence[Term], items: Sequence[Sequence[Term]], terms: tuple[Term, ...], question: str
) -> int | None:
    indexes = [find_term(term, terms) for term in _get_distinctive_terms(item, items, question)]
    return None if None in indexes else max(index for index in indexes if index is not None)
