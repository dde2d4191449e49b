"""Lexical alignment by WordNet (section 3.1.2) and the five token types (Table 1)."""

from gapdb.domain.analyses import TypedToken, Word
from gapdb.nlp import wordnet
from gapdb.systems.rte.preprocessing import Graph

ALIGNED = ("QA", "A")
SCORED = ("QA", "A", "OT")


def find_word_relation(word: Word, other: Word) -> wordnet.Relation | None:
    """Return the relation of `other` to `word`. A stop word is only ever identical."""
    if word.word.lower() == other.word.lower() or word.lemma == other.lemma:
        return "identical"
    return None if word.stop or other.stop else wordnet.find_relation(word.lemma, other.lemma)


def type_tokens(hypothesis: Graph, text: Graph, question: Graph) -> dict[int, TypedToken]:
    """Return the types of the tokens of `hypothesis`, the scored side, which `text` should entail."""
    typed, text_words, question_words = {}, text.content_words, question.content_words
    for word in hypothesis.words.values():
        if word.stop:
            typed[word.token] = TypedToken(word.token, word.word, "SW")
            continue
        matches = [
            (other.word, word_relation) for other in text_words if (word_relation := find_word_relation(word, other))
        ]
        # An antonym counts only where nothing agrees with the word.
        best = min(matches, key=lambda match: (match[1] == "antonym", match[1] != "identical"), default=(None, None))
        token_type = "Q" * any(find_word_relation(word, other) for other in question_words) + "A" * bool(matches)
        typed[word.token] = TypedToken(word.token, word.word, token_type or "OT", *best)
    return typed
