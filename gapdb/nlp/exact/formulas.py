"""Parses formulas into trees, and compares them by their floating-point values at sample points.

No text is evaluated as code. Floats overflow at once where integers would grow, so `9^9^9^9` costs nothing.
"""

import math
import operator
import random
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from gapdb.nlp.exact.notation import normalize_notation
from gapdb.nlp.spelling import is_english
from gapdb.nlp.words import STOP_WORDS

MAX_TOKEN_COUNT = 120
_SAMPLE_COUNT = 6
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "log": math.log10,
    "ln": math.log,
    "exp": math.exp,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "abs": abs,
}
_OPERATIONS: dict[str, Callable[..., float]] = _FUNCTIONS | {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
    "negate": operator.neg,
    "!": lambda value: math.gamma(value + 1),
}
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_BINARY = frozenset({*_MIRRORED, "+", "-", "*", "/", "^"})
_TOKEN = re.compile(
    r"\d+(?:st|nd|rd|th)\b|(?:\d+(?:\.\d+)?|\.\d+)(?:e-?\d+)?|[^\W\d_]{2,}(?:[-'][^\W\d_]{3,})+|[^\W\d_]+(?:_\w+)?"
    r"|->|=>|[<>!=]=|\*\*|\n|\S"
)
_FACTOR = re.compile(rf"{'|'.join(_FUNCTIONS)}|pi|Δ?[^\W\d_](?:_\w+)?")


@dataclass(frozen=True, slots=True)
class Node:
    operation: str
    """A key of `_OPERATIONS`, or "number" or "variable" for a leaf."""
    operands: tuple["Node", ...] = ()
    text: str = ""

    def walk_nodes(self) -> Iterator["Node"]:
        yield self
        for operand in self.operands:
            yield from operand.walk_nodes()

    def get_leaves(self, kind: str) -> list[str]:
        return [node.text for node in self.walk_nodes() if node.operation == kind]


@dataclass(frozen=True, slots=True)
class Formula:
    """An expression, or a chain of expressions with one relation between each pair."""

    sides: tuple[Node, ...]
    relations: tuple[str, ...]
    text: str

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(name for side in self.sides for name in side.get_leaves("variable"))

    @property
    def has_operator(self) -> bool:
        return bool(self.relations or self.sides[0].operands)


class _Parser:
    """A recursive-descent parser. Juxtaposition is multiplication. It raises `ValueError` on a syntax error."""

    def __init__(self, tokens: list[str]) -> None:
        self._tokens, self._index = [*tokens, ""], 0

    def parse_chain(self) -> tuple[tuple[Node, ...], tuple[str, ...]]:
        sides, relations = [self._parse_sum()], []
        while relation := self._accept(*_MIRRORED):
            relations.append(relation)
            sides.append(self._parse_sum())
        if self._tokens[self._index]:
            raise ValueError(f"unexpected token at index {self._index}")
        return tuple(sides), tuple(relations)

    def _accept(self, *tokens: str) -> str:
        token = self._tokens[self._index]
        self._index += token in tokens
        return token if token in tokens else ""

    def _parse_sum(self) -> Node:
        node = self._parse_product()
        while operation := self._accept("+", "-"):
            node = Node(operation, (node, self._parse_product()))
        return node

    def _parse_product(self) -> Node:
        node = self._parse_signed()
        while (operation := self._accept("*", "/")) or re.match(r"[^\W\d]|\(", self._tokens[self._index]):
            node = Node(operation or "*", (node, self._parse_signed()))
        return node

    def _parse_signed(self) -> Node:
        if self._accept("-"):
            return Node("negate", (self._parse_signed(),))
        node = self._parse_atom()
        if self._accept("!"):
            node = Node("!", (node,))
        return Node("^", (node, self._parse_signed())) if self._accept("^") else node

    def _parse_atom(self) -> Node:
        if function := self._accept(*_FUNCTIONS):
            is_bracketed = self._tokens[self._index] == "("
            argument = self._parse_atom() if is_bracketed else self._parse_signed()
            if (
                not is_bracketed
                and argument.operation == "number"
                and re.fullmatch(r"[^\W\d]", self._tokens[self._index])
            ):
                argument = Node("*", (argument, self._parse_signed()))
            return Node(function, (argument,))
        if self._accept("("):
            node = self._parse_sum()
            if not self._accept(")"):
                raise ValueError(f"missing closing bracket at index {self._index}")
            return node
        token = self._tokens[self._index]
        if not re.match(r"\w|\.\d", token):
            raise ValueError(f"missing operand at index {self._index}")
        self._index += 1
        if token in ("pi", "π"):
            return Node("number", text=repr(math.pi))
        return Node("variable" if token[0].isalpha() else "number", text=token)


@lru_cache(maxsize=4096)
def split_formulas(text: str) -> tuple[tuple[Formula, ...], str]:
    """Return the formulas of `text`, bare numbers and letters included, and the text between them."""
    text = normalize_notation(text)
    formulas, remainder, position = [], [], 0
    for run in _find_runs(list(_TOKEN.finditer(text))):
        if run and len(run) <= MAX_TOKEN_COUNT and (formula := _parse_run(run, text)):
            formulas.append(formula)
            remainder.append(text[position : run[0].start()])
            position = run[-1].end()
    return tuple(formulas), " ".join((*remainder, text[position:]))


def _is_word(token: str) -> bool:
    is_long_word = len(token) > 2 and token[0].isalpha() and token[1:].islower() and "_" not in token
    return token not in _FUNCTIONS and is_long_word and (len(token) > 5 or is_english(token.lower()))


def _find_runs(matches: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """Yield the runs of mathematical tokens. A word belongs to one only as an operand in a relation."""
    tokens = ["", *(match[0] for match in matches), ""]
    has_relation = not _MIRRORED.keys().isdisjoint(tokens)
    run: list[re.Match[str]] = []
    for index, match in enumerate(matches, 1):
        previous, token, following = tokens[index - 1 : index + 2]
        is_beside_operator = not (_BINARY | {"x"}).isdisjoint((previous, following))
        if _is_word(token):
            is_operand = (bool(run) and previous in _BINARY | {"x"} and len(run) > 1) or (
                following in _BINARY - {"-"} and token.lower() not in STOP_WORDS
            )
            is_mathematical = has_relation and is_operand
            if is_mathematical and run and previous not in _BINARY | {"x", "("}:
                yield _trim_run(run)
                run = []
        elif token.lower() in STOP_WORDS | {"up", "go", "oe"} and len(token) > 1:
            is_attached = bool(run) and run[-1].end() == match.start()
            is_mathematical = is_attached or previous in _BINARY or (is_beside_operator and token.isupper())
        else:
            is_mathematical = bool(re.match(r"(?!\d+[a-z]{2}$)\w|\.\d", token)) or token in _BINARY | {
                "(",
                ")",
                "!",
                "==",
                "**",
            }
        if is_mathematical:
            run.append(match)
        elif run:
            yield _trim_run(run)
            run = []
    yield _trim_run(run)


def _trim_run(run: list[re.Match[str]]) -> list[re.Match[str]]:
    """Remove the dangling operators and unmatched brackets that prose leaves at the ends of `run`."""
    start, end = 0, len(run)
    depth = sum((match[0] == "(") - (match[0] == ")") for match in run)
    while start < end:
        first, last = run[start][0], run[end - 1][0]
        if first in ("=", "*", "/", "+", "!", ")") or (first == "(" and depth > 0):
            start, depth = start + 1, depth - (first == "(") + (first == ")")
        elif last in ("=", "-", "(") or (last == ")" and depth < 0):
            end, depth = end - 1, depth - (last == "(") + (last == ")")
        else:
            break
    return run[start:end]


def _parse_run(run: list[re.Match[str]], text: str) -> Formula | None:
    source = text[run[0].start() : run[-1].end()]
    tokens: list[str] = []
    for index, match in enumerate(run):
        token = {"==": "=", "**": "^"}.get(match[0], match[0])
        if token in ("x", "X") and 0 < index < len(run) - 1 and _is_times_sign(*run[index - 1 : index + 2]):
            tokens.append("*")
        elif (_is_word(token) and not re.search("log|sin|cos|sqrt", token)) or (_is_word(token) and is_english(token)):
            tokens.append(token.lower())
        else:
            tokens += _FACTOR.findall(token) if token[0].isalpha() else [token]
    try:
        return Formula(*_Parser(tokens).parse_chain(), source) if len(tokens) <= MAX_TOKEN_COUNT else None
    except ValueError:
        return None


def _is_times_sign(previous: re.Match[str], letter: re.Match[str], following: re.Match[str]) -> bool:
    if not (re.search(r"[\w)]$", previous[0]) and re.match(r"[\w(]", following[0])) or previous[0] in _FUNCTIONS:
        return False
    is_spaced = previous.end() < letter.start() and letter.end() < following.start()
    return is_spaced or (previous[0][-1].isdigit() and following[0][0].isdigit())


def _evaluate_node(node: Node, values: Callable[[str], float]) -> float:
    if node.operation == "number":
        return float(node.text)
    if node.operation == "variable":
        return values(node.text)
    return _OPERATIONS[node.operation](*(_evaluate_node(operand, values) for operand in node.operands))


@lru_cache(maxsize=4096)
def _draw_value(name: str, sample_index: int) -> float:
    return random.Random(f"{name}/{sample_index}").uniform(1.2, 3.8)


def sample_values(
    node: Node, is_case_sensitive: bool = True, fixed: Mapping[str, list[float]] | None = None
) -> list[float]:
    """Return the value of `node` at each sample point, NaN where it overflows or is undefined.

    `fixed` gives the values of some variables at each sample point.
    """
    results = []
    for index in range(_SAMPLE_COUNT):

        def get_value(name: str, index: int = index) -> float:
            name = name if is_case_sensitive else name.lower()
            return fixed[name][index] if fixed and name in fixed else _draw_value(name, index)

        try:
            value = _evaluate_node(node, get_value)
        except (ArithmeticError, ValueError):
            value = math.nan
        results.append(value if math.isfinite(value) else math.nan)
    return results


def are_samples_equal(first: list[float], second: list[float]) -> bool:
    pairs = [pair for pair in zip(first, second, strict=True) if not all(map(math.isnan, pair))]
    return bool(pairs) and all(math.isclose(*pair, rel_tol=1e-9) for pair in pairs)


def is_computable(formula: Formula) -> bool:
    return not any(all(map(math.isnan, sample_values(side))) for side in formula.sides)


def are_equivalent(expected: Formula, actual: Formula) -> bool:
    """Return whether `actual` states `expected`.

    An expression may be the last side of an equation. A relation between several variables may be rearranged. Letter
    case counts only where `expected` has two variables that differ in nothing else.
    """
    is_case_sensitive = len({name.lower() for name in expected.variables}) < len(expected.variables)
    expected_sides, actual_sides = (
        [sample_values(side, is_case_sensitive) for side in formula.sides] for formula in (expected, actual)
    )
    if not expected.relations:
        return set(actual.relations) <= {"="} and are_samples_equal(expected_sides[0], actual_sides[-1])
    if set(expected.relations) == {"="}:
        return _is_same_equation(expected, actual, expected_sides, actual_sides, is_case_sensitive)
    expected_steps, actual_steps = (
        list(zip(formula.relations, pairwise(sides), strict=True))
        for formula, sides in ((expected, expected_sides), (actual, actual_sides))
    )
    return len(expected_steps) == len(actual_steps) and all(
        any(_is_same_inequality(*step, *other) for other in actual_steps) for step in expected_steps
    )


def _is_same_equation(
    expected: Formula,
    actual: Formula,
    expected_sides: list[list[float]],
    actual_sides: list[list[float]],
    is_case_sensitive: bool,
) -> bool:
    if set(actual.relations) != {"="}:
        return False
    if all(any(are_samples_equal(side, other) for other in actual_sides) for side in expected_sides):
        return True
    if len(expected.variables) < 2 or len(expected_sides) != 2 or are_samples_equal(*actual_sides[:2]):
        return False
    if expected.sides[0].operation != "variable":
        return _find_scale(_subtract_sides(expected_sides), _subtract_sides(actual_sides[:2])) is not None
    subject = expected.sides[0].text if is_case_sensitive else expected.sides[0].text.lower()
    return are_samples_equal(
        *(sample_values(side, is_case_sensitive, {subject: expected_sides[1]}) for side in actual.sides[:2])
    )


def _is_same_inequality(
    relation: str, sides: tuple[list[float], list[float]], other: str, other_sides: tuple[list[float], list[float]]
) -> bool:
    scale = _find_scale(_subtract_sides(list(sides)), _subtract_sides(list(other_sides)))
    return (
        scale is not None and math.isclose(abs(scale), 1) and other == (relation if scale > 0 else _MIRRORED[relation])
    )


def _subtract_sides(sides: list[list[float]]) -> list[float]:
    return [left - right for left, right in zip(*sides, strict=True)]


def _find_scale(first: list[float], second: list[float]) -> float | None:
    """Return the non-zero constant by which `second` is a multiple of `first`, if there is one."""
    if not first[0] or not second[0]:
        return None
    scale = second[0] / first[0]
    return scale if are_samples_equal([value * scale for value in first], second) else None
