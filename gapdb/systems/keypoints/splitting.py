"""Cuts a reference into key points: list items, clauses and coordinated phrases."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.nlp.parsing import SUBJECTS, find_subject, get_children, is_verb, is_word, parse_texts, split_sentences
from gapdb.nlp.pronouns import get_noun_phrase
from gapdb.nlp.words import NUMBER_WORDS, is_content

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

BULLET = r"(?:[-*•–·▪◦]|\(?(?:\d{1,2}|[a-h])[.)])"
ITEM_SEPARATOR = re.compile(rf"(?:^|\n)\s*{BULLET}\s+|\s*\n\s*|\s*[;•]\s*|(?<=[\s:])\((?:\d|[a-h])\)\s+(?=\w)")
ANY_OF = re.compile(
    rf"\b(?:any|at least)\s+(\d+|{'|'.join(NUMBER_WORDS)})\b(?:[^:.\n]*:|\s+(?:of|from)\b(?: the following| these)?)",
    re.IGNORECASE,
)
CONNECTIVES = frozenset(
    [
        "and",
        "but",
        "or",
        "so",
        "because",
        "since",
        "whereas",
        "while",
        "although",
        "therefore",
        "thus",
        "hence",
        "both",
        "however",
        "then",
    ]
)
"""Words that join two claims. `if` and `when` are absent: a condition and its outcome are one claim."""
COLLECTIVE_WORDS = frozenset(
    """between same different differ equal together other connect separate balance combine react mix share
    respectively ratio sum product cancel opposite form""".split()  # noqa: SIM905
)
"""Next to one of these, "A and B" is a single claim about the pair."""
RELATIVE_PRONOUNS = frozenset({"that", "which", "who"})
POLAR_ANSWERS = frozenset({"yes", "no", "true", "false"})


@dataclass(frozen=True, slots=True)
class Piece:
    """A span of the reference, and the same claim worded to stand alone."""

    start: int
    end: int
    claim: str
    alternative: bool = False
    """Joined to the piece before it by "or"."""
    optional: bool = False
    """An item of an "any N of" list."""
    member_count: int = 1
    """How many pieces its clause was cut into."""


def split_reference(text: str, analysis_cache: AnalysisCache) -> tuple[list[Piece], int | None]:
    """The reference's pieces in order, and how many of the optional ones are needed."""
    if choice := ANY_OF.search(text):
        items = list(_find_list_items(text, choice.end()))
        needed = int(NUMBER_WORDS.get(choice[1].lower(), choice[1]))
        if 0 < needed < len(items):
            lead = max(text.rfind(stop, 0, choice.start()) for stop in (". ", "\n")) + 1
            listed = [Piece(start, end, text[start:end], optional=True) for start, end in items]
            return _split_prose(text[:lead], analysis_cache) + listed, needed
    return _split_prose(text, analysis_cache) or [Piece(0, len(text), text)], None


def _find_segments(text: str, breaks: re.Pattern[str], start: int = 0) -> Iterator[tuple[int, int]]:
    """Yield the spans between breaks that are outside brackets."""
    rest = re.sub(r"\([^()\n]{3,}\)", lambda match: "x" * len(match[0]), text[start:])
    edges = [0, *(edge for match in breaks.finditer(rest) for edge in match.span()), len(rest)]
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        if words := re.search(r"\S.*\S|\S", rest[left:right].rstrip(" ."), re.DOTALL):
            yield start + left + words.start(), start + left + words.end()


def _find_list_items(text: str, start: int) -> Iterator[tuple[int, int]]:
    items = list(_find_segments(text, ITEM_SEPARATOR, start))
    if len(items) < 2:
        items = list(_find_segments(text, re.compile(r",\s|\s/\s|\.\s" + r"|\s(?:or|and)\s(?=[^,]*$)"), start))
    for left, right in items:
        joiner = re.match(r"(?:and|or)\s+", text[left:right])
        yield left + (joiner.end() if joiner else 0), right


def _split_prose(text: str, analysis_cache: AnalysisCache) -> list[Piece]:
    segments = list(_find_segments(text, ITEM_SEPARATOR))
    # A line such as "Three things happen:" only introduces the items under it.
    segments = [span for span in segments if not text[: span[1]].endswith(":") or span == segments[-1]]
    pieces: list[Piece] = []
    for (offset, _), doc in zip(
        segments, parse_texts([text[start:end] for start, end in segments], analysis_cache), strict=True
    ):
        for sentence in split_sentences(doc):
            for clause, head in _split_clauses(sentence):
                clause_pieces = _split_coordination(clause, head)
                pieces += [
                    replace(piece, start=piece.start + offset, end=piece.end + offset) for piece in clause_pieces
                ]
    if len(pieces) > 1 and pieces[0].claim.lower() in POLAR_ANSWERS:
        verdict, reason, *rest = pieces
        return [replace(reason, start=verdict.start, claim=f"{verdict.claim}, {reason.claim}"), *rest]
    return pieces


def _split_clauses(sentence: Span) -> Iterator[tuple[Span, Token]]:
    """Yield the consecutive clauses of `sentence`, each with its head token."""
    doc, cuts, depth = sentence.doc, {sentence.start, sentence.end}, 0
    outside = set()
    for token in sentence:
        depth += (token.text == "(") - (token.text == ")")
        if depth == 0:
            outside.add(token.i)
    for token in sentence:
        if token.i in outside and (_heads_claim(token) or _opens_claim(token, sentence)):
            after = is_verb(token) and token.i < token.head.i
            cut = token.right_edge.i + 1 if after else token.left_edge.i if is_verb(token) else token.i
            left, right = max(edge for edge in cuts if edge <= cut), min(edge for edge in cuts if edge >= cut)
            if any(map(is_content, doc[left:cut])) and any(map(is_content, doc[cut:right])):
                cuts.add(cut)
    for left, right in pairwise(sorted(cuts)):
        if clause := _trim_connectives(doc[left:right]):
            yield clause, clause.root


def _opens_claim(token: Token, sentence: Span) -> bool:
    """A comma and "so" between two verbs divide two claims, wherever the parser hung the second."""
    if (
        token.lower_ not in ("so", "but", "whereas", "therefore")
        or token.i == sentence.start
        or token.nbor(-1).text != ","
    ):
        return False
    return all(
        any(map(is_verb, token.doc[start:end])) for start, end in ((sentence.start, token.i), (token.i, sentence.end))
    )


def _heads_claim(token: Token) -> bool:
    if not is_verb(token) or any(_is_condition(ancestor) for ancestor in token.ancestors):
        return False
    has_arguments = bool(get_children(token, *SUBJECTS)) or any(map(is_word, token.rights))
    if token.dep_ == "conj":
        # In "pushes and pulls the cart", the first verb has no object of its own to stand with.
        shares_object = token.i - token.head.i <= 2 and get_children(token, "dobj")
        return has_arguments and not shares_object
    if token.dep_ == "advcl":
        return token.left_edge.lower_ in CONNECTIVES and not _is_condition(token)
    if token.dep_ == "relcl" and token.left_edge.i > 0 and len(list(token.subtree)) > 3:
        return token.left_edge.nbor(-1).text == "," or _ends_definition(token)
    # spaCy hangs the first of two clauses that a comma joins under the second.
    opening = token.doc[token.left_edge.i : token.left_edge.i + 2]
    # "The more it carries, the less it travels" is a condition too.
    conditional = opening[0].lower_ == "if" or (opening[0].lower_ == "the" and opening[-1].tag_ in ("JJR", "RBR"))
    return token.dep_ in ("ccomp", "parataxis") and token.i < token.head.i and not conditional


def _ends_definition(clause: Token) -> bool:
    """ "A location in memory that can store a value" says two things; "a node that has no children" one."""
    noun = clause.head.head.head if clause.head.dep_ == "pobj" else clause.head
    kind = clause.doc[noun.left_edge.i : clause.left_edge.i]
    defining = noun.dep_ in ("attr", "ROOT") and not is_verb(noun) and clause.left_edge.lower_ in ("that", "which")
    return defining and sum(map(is_content, kind)) > 1


def _is_condition(token: Token) -> bool:
    return token.dep_ == "advcl" and any(child.lower_ in ("if", "when", "unless") for child in token.lefts)


def _trim_connectives(span: Span) -> Span:
    def is_removable(token: Token) -> bool:
        return token.is_space or token.text in ",.:;-–—" or token.lower_ in CONNECTIVES

    start, end = span.start, span.end
    while start < end and is_removable(span.doc[start]):
        start += 1
    while start < end and is_removable(span.doc[end - 1]):
        end -= 1
    return span.doc[start:end]


def _split_coordination(clause: Span, head: Token) -> list[Piece]:
    """The clause whole, or one piece for each member of its main "A, B and C"."""
    doc = clause.doc
    alternative = any(token.lower_ == "or" for token in doc[max(0, clause.start - 1) : clause.start])
    lead = _find_missing_subject(clause, head)
    members = _find_members(clause)
    if not members:
        return [Piece(clause.start_char, clause.end_char, lead + _get_claim_text(clause), alternative)]
    before, after = doc[clause.start : members[0].start], doc[members[-1].end : clause.end]
    pieces = []
    for member in members:
        words = (_get_claim_text(part) for part in (_trim_connectives(before), member, after) if part)
        start = clause.start_char if member is members[0] else member.start_char
        end = clause.end_char if member is members[-1] else member.end_char
        claim = lead + " ".join(words)
        pieces.append(Piece(start, end, claim, alternative and member is members[0], member_count=len(members)))
    return pieces


def _find_members(clause: Span) -> list[Span]:
    doc = clause.doc
    if any(token.lemma_.lower() in COLLECTIVE_WORDS or _is_condition(token) for token in clause):
        return []
    lists = []
    for first in clause:
        joined = sorted((first, *first.conjuncts), key=lambda token: token.i)
        joined = [token for token in joined if clause.start <= token.i < clause.end]
        if len(joined) < 2 or first != joined[0] or first.dep_ in ("amod", "compound", "nummod", "nmod"):
            continue
        joiners = {word.lower_ for token in joined for word in get_children(token, "cc")}
        before = doc[clause.start : first.i].text
        if joiners - {"and", "&"} or before.count("(") > before.count(")"):
            continue
        if any(map(is_verb, joined)) and len(clause) > 2 * len(joined):
            continue
        starts = [max(clause.start, token.left_edge.i) for token in joined]
        ends = [*starts[1:], min(clause.end, joined[-1].right_edge.i + 1)]
        members = [_trim_connectives(doc[start:end]) for start, end in zip(starts, ends, strict=True)]
        if all(any(map(is_content, member)) for member in members):
            lists.append(members)
    return max(lists, key=lambda members: members[-1].end - members[0].start, default=[])


def _find_missing_subject(clause: Span, head: Token) -> str:
    """Return the subject that `clause` shares with an earlier clause, as a prefix."""
    if _is_relative(clause):
        return f"{get_noun_phrase(clause[0].head.head).text} "
    subject = find_subject(head)
    if subject is None or subject.i >= clause.start or subject.dep_ == "expl":
        return ""
    shared = [] if get_children(head, "aux", "auxpass") else get_children(subject.head, "aux", "auxpass", "neg")
    words = _get_claim_text(clause.doc[subject.left_edge.i : subject.right_edge.i + 1])
    return " ".join([words, *(token.text for token in shared if head.tag_ == subject.head.tag_)]) + " "


def _is_relative(span: Span) -> bool:
    """Whether it opens with a relative pronoun that is the subject of its verb."""
    verb = span[0].head
    return (
        span[0].lower_ in RELATIVE_PRONOUNS
        and span[0].dep_ in SUBJECTS
        and verb.dep_ == "relcl"
        and verb.head.i < span.start
    )


def _get_claim_text(span: Span) -> str:
    """Return the text of `span` without a leading relative pronoun. The model has the context of other pronouns."""
    return (span[1:] if span and _is_relative(span) else span).text.strip()
