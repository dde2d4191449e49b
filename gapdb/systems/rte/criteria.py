"""The 20 matching criteria of Table 2, and their correction stage (section 3.2).

The paper gives each criterion's scores but not its condition. The conditions here are a
reconstruction from the scores' signs and from the matches of Table 8. As in the paper, `h` is an
arc of the hypothesis and `t` an arc of the text; `u` is a second arc of the text.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from gapdb.domain.analyses import Word
from gapdb.systems.rte.token_types import find_word_relation

VOICES = ({"nsubjpass", "dobj"}, {"agent", "nsubj"})
GENITIVES = {"poss", "nn", "prep_of"}
FUNCTIONAL = {"aux", "auxpass", "cop", "det", "expl", "complm", "mark", "neg"}
SUBJECTS, OBJECTS = {"nsubj", "agent"}, {"dobj", "nsubjpass"}
CLAUSES = {"rcmod", "partmod", "infmod"}
LEAST_SPECIFIC_CRITERION = 10
MIN_SIMILARITY = 0.4
"""The similarity at which the matching module matches two different words."""


@dataclass(frozen=True, slots=True)
class Link:
    """An arc with its words."""

    relation: str
    governor: Word
    dependent: Word

    def __str__(self) -> str:
        return f"{self.relation}({self.governor.word}, {self.dependent.word})"


Score = float | Literal["MM"]
"""`MM` stands for the matching module's similarity."""


@dataclass(frozen=True)
class Criterion:
    number: int
    rule: str
    name: str
    scores: tuple[float | None, Score, Score]
    """Dependency association, then the context relevance of the governor and of the dependent."""
    holds: Callable[..., bool]
    """Takes the hypothesis arc `h`, the text arc `t` and, for a joint rule, a second text arc `u`."""
    example: tuple[str, str]
    """A scored text and another text for which it fires."""


def are_related(word_a: Word, word_b: Word) -> bool:
    return find_word_relation(word_a, word_b) is not None


def are_antonyms(word_a: Word, word_b: Word) -> bool:
    return find_word_relation(word_a, word_b) == "antonym"


def are_consistent(word_a: Word, word_b: Word) -> bool:
    """Related, and negated on both sides or on neither."""
    return word_a.negated == word_b.negated and are_related(word_a, word_b)


def differ_in_negation(word_a: Word, word_b: Word) -> bool:
    return word_a.negated != word_b.negated and are_related(word_a, word_b) and not are_antonyms(word_a, word_b)


def differ_in_number(word_a: Word, word_b: Word) -> bool:
    return word_a.lemma != word_b.lemma and all(word.lemma.replace(".", "", 1).isdigit() for word in (word_a, word_b))


def are_parallel(h: Link, t: Link) -> bool:
    return are_consistent(h.governor, t.governor) and are_consistent(h.dependent, t.dependent)


def are_reversed(h: Link, t: Link) -> bool:
    return are_consistent(h.governor, t.dependent) and are_consistent(h.dependent, t.governor)


def share_relation(h: Link, t: Link) -> bool:
    return h.relation == t.relation or {h.relation, t.relation} in VOICES


def is_chain(h: Link, t: Link, u: Link) -> bool:
    """`t` followed by `u` is a path from the governor of `h` to its dependent."""
    return (
        t.dependent == u.governor
        and are_consistent(h.governor, t.governor)
        and are_consistent(h.dependent, u.dependent)
    )


def is_fork(h: Link, t: Link, u: Link) -> bool:
    """Both words of `h` are dependents of one governor in the text."""
    return (
        t.governor == u.governor
        and are_consistent(h.governor, t.dependent)
        and are_consistent(h.dependent, u.dependent)
    )


def is_prepositional(link: Link) -> bool:
    return link.relation.startswith("prep")


# fmt: off
SINGLE = (
    Criterion(1, "S1", "same relation", (1, 1, 1),
        lambda h, t: h.relation == t.relation and are_parallel(h, t),
        ("The stack holds items.", "A stack holds items.")),
    Criterion(2, "S2", "other voice", (1, 1, 1),
        lambda h, t: {h.relation, t.relation} in VOICES and are_parallel(h, t),
        ("A value is stored.", "It stores a value.")),
    Criterion(3, "S3", "possessive, compound or `of`", (1, 1, 1),
        lambda h, t: {h.relation, t.relation} <= GENITIVES and are_parallel(h, t),
        ("the function's name", "the name of the function")),
    Criterion(4, "S4.1", "governor negated on one side", (-1, -1, 1),
        lambda h, t: share_relation(h, t)
        and differ_in_negation(h.governor, t.governor) and are_consistent(h.dependent, t.dependent),
        ("It does not return a value.", "It returns a value.")),
    Criterion(5, "S4.2", "dependent negated on one side", (-1, 1, -1),
        lambda h, t: share_relation(h, t)
        and are_consistent(h.governor, t.governor) and differ_in_negation(h.dependent, t.dependent),
        ("It returns no value.", "It returns a value.")),
    Criterion(6, "S5.1", "another number as governor", (-1, -1, 1),
        lambda h, t: share_relation(h, t)
        and differ_in_number(h.governor, t.governor) and are_consistent(h.dependent, t.dependent),
        ("The height is 3.", "The height is 4.")),
    Criterion(7, "S5.2:1", "another number as dependent", (-1, 1, -1),
        lambda h, t: share_relation(h, t)
        and are_consistent(h.governor, t.governor) and differ_in_number(h.dependent, t.dependent),
        ("It has three children.", "It has two children.")),
    Criterion(8, "S5.2:2", "the same number of something else", (-1, -1, 1),
        lambda h, t: h.relation == t.relation == "num" and are_consistent(h.dependent, t.dependent)
        and not are_related(h.governor, t.governor),
        ("It takes four seconds.", "It takes four bytes.")),
    Criterion(9, "S5:X", "negated antonym", (1, 1, 1),
        lambda h, t: share_relation(h, t)
        and are_antonyms(h.governor, t.governor) and h.governor.negated != t.governor.negated
        and are_consistent(h.dependent, t.dependent),
        ("The queue is not empty.", "The queue is full.")),
    Criterion(10, "S6.1-4:1-2", "the same words otherwise linked: apposition, predicate, preposition", (1, 1, 1),
        lambda h, t: (h.relation != t.relation and are_parallel(h, t))
        or (are_reversed(h, t) and (h.relation != t.relation or h.relation.startswith(("conj", "appos")))),
        ("The root is a node.", "We visit the root, a node.")),
    Criterion(11, "S6.1-4:3", "the same relation, reversed", (-1, -1, -1),
        lambda h, t: h.relation == t.relation and are_reversed(h, t),
        ("an array of pointers", "a pointer of arrays")),
)
UNMATCHED = Criterion(12, "S7", "a function word that has no counterpart", (None, "MM", "MM"),
    lambda h: h.relation in FUNCTIONAL and h.dependent.stop,
    ("It can store values.", "It stores values."))
JOINT = (
    Criterion(13, "J1", "through an apposition or a conjunction", (1, 1, 1),
        lambda h, t, u: share_relation(h, t) and u.relation.startswith(("conj", "appos")) and is_chain(h, t, u),
        ("It returns an address.", "It returns a number, an address.")),
    Criterion(14, "J2", "through a prepositional phrase", (1, 1, 1),
        lambda h, t, u: is_prepositional(t) and share_relation(h, u) and is_chain(h, t, u),
        ("It is a map of France.", "It is a map with the rivers of France.")),
    Criterion(15, "J3", "through a second verb", (1, 1, 1),
        lambda h, t, u: t.relation in ("xcomp", "ccomp", "advcl") and share_relation(h, u)
        and (is_chain(h, t, u) or is_fork(h, t, u)),
        ("The program crashes badly.", "The program tends to crash.")),
    Criterion(16, "J4", "through `a ... of`", (1, 1, 1),
        lambda h, t, u: share_relation(h, t) and u.relation in GENITIVES and is_chain(h, t, u),
        ("It stores integers.", "It stores a list of integers.")),
    Criterion(17, "J5", "a phrase for a subject and an object", (1, 1, 1),
        lambda h, t, u: (h.relation in GENITIVES or is_prepositional(h)) and is_fork(h, t, u)
        and bool({t.relation, u.relation} & SUBJECTS and {t.relation, u.relation} & OBJECTS),
        ("the root of the tree", "The tree has a root.")),
    Criterion(18, "J6", "a phrase for a clause", (1, 1, 1),
        lambda h, t, u: t.relation in CLAUSES and (u.relation in OBJECTS or is_prepositional(u)) and is_chain(h, t, u),
        ("It is a box of apples.", "It is a box containing apples.")),
)
SIMILAR = (
    Criterion(19, "MM.1", "a similar governor", (1, "MM", 1),
        lambda h, t: share_relation(h, t)
        and are_consistent(h.dependent, t.dependent) and not are_related(h.governor, t.governor),
        ("She boils the eggs.", "She fries the eggs.")),
    Criterion(20, "MM.2", "a similar dependent", (1, 1, "MM"),
        lambda h, t: share_relation(h, t)
        and are_consistent(h.governor, t.governor) and not are_related(h.dependent, t.dependent),
        ("She feeds the cat.", "She feeds the dog.")),
)
# fmt: on
CRITERIA = (*SINGLE, UNMATCHED, *JOINT, *SIMILAR)


@dataclass(frozen=True, slots=True)
class Match:
    criterion: int
    links: tuple[Link, ...]
    association: float
    governor: float
    dependent: float


def find_best_match(h: Link, links: list[Link], similarity: Callable[[Word, Word], float]) -> Match | None:
    """Return the highest-scoring match of `h` in `links`; on a tie, that of the most specific criterion."""
    ends = (h.governor, h.dependent)
    candidates = [
        t
        for t in links
        if any(
            are_related(word_a, word_b) for word_a in ends if not word_a.stop for word_b in (t.governor, t.dependent)
        )
    ]
    # A similar word is only looked for where no rule applies.
    matches = list(_match_by_rule(h, candidates)) or list(_match_by_similarity(h, candidates, similarity))
    return max(
        matches,
        key=lambda match: (
            match.association + match.governor + match.dependent,
            match.criterion != LEAST_SPECIFIC_CRITERION,
            -match.criterion,
        ),
        default=None,
    )


def _match_by_rule(h: Link, links: list[Link]) -> Iterator[Match]:
    for t in links:
        if criterion := next((rule for rule in SINGLE if rule.holds(h, t)), None):
            scores = [float(score or 0) for score in criterion.scores]
            if are_parallel(h, t):  # the correction by lexical alignment (section 3.2.2)
                scores = [
                    1,
                    *(
                        -1 if are_antonyms(word_a, word_b) else 1
                        for word_a, word_b in ((h.governor, t.governor), (h.dependent, t.dependent))
                    ),
                ]
            yield Match(criterion.number, (t,), *scores)
    if not (h.governor.stop or h.dependent.stop):
        second_links = [u for u in links if are_consistent(h.dependent, u.dependent)]
        for t, u in ((t, u) for t in links for u in second_links if t != u):
            if criterion := next((rule for rule in JOINT if rule.holds(h, t, u)), None):
                first = t.governor if is_chain(h, t, u) else t.dependent
                signs = (
                    -1 if are_antonyms(word_a, word_b) else 1
                    for word_a, word_b in ((h.governor, first), (h.dependent, u.dependent))
                )
                yield Match(criterion.number, (t, u), 1, *signs)


def _match_by_similarity(h: Link, links: list[Link], similarity: Callable[[Word, Word], float]) -> Iterator[Match]:
    for t in links:
        for criterion, word_a, word_b in ((SIMILAR[0], h.governor, t.governor), (SIMILAR[1], h.dependent, t.dependent)):
            if (
                not (word_a.stop or word_b.stop)
                and criterion.holds(h, t)
                and (word_similarity := similarity(word_a, word_b)) >= MIN_SIMILARITY
            ):
                yield Match(
                    criterion.number,
                    (t,),
                    *(word_similarity if score == "MM" else float(score or 0) for score in criterion.scores),
                )
