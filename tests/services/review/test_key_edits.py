"""Key edits: conflicts, history, wordings, the editor's form and the download."""

from dataclasses import replace

import pytest
from click.testing import CliRunner
from factories import write_plain_quiz

import gapdb
from gapdb.api.keys import export_key
from gapdb.cli.main import main
from gapdb.domain.errors import ConflictError, InputError
from gapdb.domain.keys import GivenPoint, Key, Reference, WordingRule
from gapdb.services.database import Database
from gapdb.services.review import key_edits
from gapdb.services.review.key_forms import build_key_form, parse_key_form, remove_scheme
from gapdb.sources.quiz.keys import read_key

POINTS_KEY = Key("Why?", (Reference("heat; air"),), 2.0, (GivenPoint("heat"), GivenPoint("air", hint="Breathe.")))


def test_an_edit_is_previewed_stored_listed_and_exported(tmp_path, db):
    quiz_path = write_plain_quiz(tmp_path / "quiz.csv", ("a", "It makes bile."), ("b", "It makes bile."))
    gapdb.grade(quiz_path, system="word-overlap", db=db)
    with Database(db) as database:
        first = key_edits.load_question_key(database, 1, "Q1")
        assert key_edits.split_key(database, first).points == (GivenPoint(first.key.reference),)
        key = replace(
            first.key, references=(Reference("It makes bile."),), step=1.0, rules=(WordingRule("ignore", "x"),)
        )
        assert key_edits.preview_key(database, first.version, "Q1", key).changes == [
            key_edits.MarkChange("It makes bile.", 0, 2, 2)
        ]
        version = key_edits.apply_key(database, 1, "Q1", first.digest, key)
        assert key_edits.apply_key(database, 1, "Q1", first.digest, key) == version
        with pytest.raises(ConflictError):
            key_edits.apply_key(database, 1, "Q1", first.digest, replace(key, max_points=9.0))
        second = key_edits.load_question_key(database, 1, "Q1")
    assert (second.key, [revision.key for revision in second.history]) == (key, [first.key])
    export_key(tmp_path / "key.csv", db=db)
    assert read_key(tmp_path / "key.csv")[0].key("") == key
    assert "  Model answer: It makes bile.\n  Ignores: x" in CliRunner().invoke(main, ["key", "--db", str(db)]).stdout


def test_a_wording_replaces_the_opposite_decision():
    accepted = key_edits.build_wording_key(POINTS_KEY, "Warmth", "accept", 0)
    rejected = key_edits.build_wording_key(accepted, "warmth.", "reject", 0)
    assert (accepted.points[0].wordings, accepted.rules) == (("Warmth",), ())
    assert (rejected.points[0].wordings, rejected.rules) == ((), (WordingRule("reject", "warmth.", 0),))
    assert key_edits.build_wording_key(rejected, "Warmth", "accept", 0) == accepted
    with pytest.raises(InputError, match="blank"):
        key_edits.build_wording_key(POINTS_KEY, " ", "accept")


def test_the_form_keeps_an_unedited_key_and_follows_edits():
    form = build_key_form(POINTS_KEY)
    assert parse_key_form(form, "Q1", POINTS_KEY) == POINTS_KEY
    edited = replace(form, points=[{"point": ""}, form.points[1], {"point": "wind", "depends_on": "2"}])
    key = parse_key_form(edited, "Q1", POINTS_KEY)
    assert (key.reference, key.points[1].depends_on) == ("air; wind", 0)
    pasted = parse_key_form(replace(form, references=["sun (1)\nrain (1)"]), "Q1", POINTS_KEY)
    assert [point.text for point in pasted.points] == ["sun", "rain"]
    assert parse_key_form(remove_scheme(form), "Q1", POINTS_KEY) == replace(POINTS_KEY, points=())
