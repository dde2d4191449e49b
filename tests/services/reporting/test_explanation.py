import re
from contextlib import chdir
from pathlib import Path
from typing import ClassVar

import pytest
from factories import invoke_cli, run_pipeline

import gapdb
from gapdb.domain.errors import NotFoundError
from gapdb.domain.suggestions import Gap

REFERENCES = ["The switch is open.", "The heart pumps blood and the lungs take in oxygen."]
QUESTION_XML = f"""<question id="q"><questionText>What happens?</questionText><referenceAnswers>
<referenceAnswer>{REFERENCES[0]}</referenceAnswer><referenceAnswer>{REFERENCES[1]}</referenceAnswer></referenceAnswers>
<studentAnswers><studentAnswer id="a" accuracy="incorrect">The heart pumps blood.</studentAnswer></studentAnswers>
</question>"""


class OverlappingGaps(gapdb.System):
    gives: ClassVar = {"gaps"}

    def suggest(self, answers, examples):
        gaps = [Gap("the lungs take", 26, 40), Gap("take in oxygen", 36, 50)]
        return [gapdb.Suggestion(gaps=gaps, scores={"overlap": 0.25}) for _ in answers]


class Constant(gapdb.System):
    gives: ClassVar = {"marks"}

    def suggest(self, answers, examples):
        return [gapdb.Suggestion(0) for _ in answers]


@pytest.fixture(scope="module")
def database_path(tmp_path_factory):
    with chdir(directory := tmp_path_factory.mktemp("explained")):
        Path("test-unseen-domains.xml").write_text(QUESTION_XML)
        systems = ["keypoints", "fa-b", "rte-2", "word-overlap", OverlappingGaps, Constant]
        run_pipeline("test-unseen-domains.xml", systems=systems, db=directory / "explained.db")
    return directory / "explained.db"


@pytest.mark.parametrize(
    ("system", "reference_index", "table_title", "markup"),
    [
        ("keypoints", 1, "Key points", "✓ covered"),
        ("fa-b", 0, "Node pairs", "<svg"),
        ("rte-2", 1, "Scored tokens", 'class="token '),
        ("OverlappingGaps", 1, "System scores", "<td>overlap</td>"),
    ],
)
def test_explain_shows_the_scored_reference_and_the_stored_rows(
    database_path, system, reference_index, table_title, markup
):
    result = invoke_cli("explain", "a", "--system", system, "--out", "why.html", "--db", database_path)
    assert f"Reference: {REFERENCES[reference_index]}\nAnswer:" in result.stdout
    assert table_title in result.stdout
    page = Path("why.html").read_text("utf-8")
    assert markup in page
    assert "Legend:" in page


def test_an_unrecorded_reference_is_not_guessed(database_path):
    assert gapdb.explain("a", system="word-overlap", db=database_path).references == REFERENCES[1:]
    assert gapdb.explain("a", system="Constant", db=database_path).references == REFERENCES


def test_overlapping_gaps_are_drawn_as_gaps(database_path):
    gapdb.explain("a", system="OverlappingGaps", out="why.html", db=database_path)
    reference = re.search("<blockquote>(.*?)</blockquote>", Path("why.html").read_text("utf-8"), re.DOTALL)[1]
    assert re.findall("<mark(.*?)>(.*?)</mark>", reference) == [
        (' class="gap"', text) for text in ("the lungs ", "take", " in oxygen")
    ]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"run": 10**30}, "there is no run"), ({"run": 0}, "there is no run"), ({"system": "rte-1"}, "has not been run")],
)
def test_a_missing_run_is_named(database_path, keywords, message):
    with pytest.raises(NotFoundError, match=message):
        gapdb.explain("a", db=database_path, **keywords)
