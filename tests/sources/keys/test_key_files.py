"""Key files, question banks, and the round trip through the key download."""

import zipfile
from dataclasses import replace

import pytest
from factories import ROOT, write_csv

from gapdb.domain.errors import InputError
from gapdb.domain.keys import GivenPoint, Level, PointGroup, Reference, WordingRule
from gapdb.exports.key_file import render_key_file
from gapdb.sources.quiz.keys import read_key

MOODLE_XML = """<?xml version="1.0" encoding="UTF-8"?>
<quiz>
<question type="category"><category><text>top</text></category></question>
<question type="essay"><name><text>air</text></name>
  <questiontext format="html"><text><![CDATA[<p>Why does <b>air</b> move?</p>]]></text></questiontext>
  <defaultgrade>2.0000000</defaultgrade>
  <graderinfo format="html"><text><![CDATA[<ul><li>heat rises</li><li>air cools</li></ul>]]></text></graderinfo>
</question>
<question type="essay"><name><text>blank</text></name><questiontext><text>Discuss.</text></questiontext></question>
<question type="numerical"><name><text>g</text></name><questiontext><text>What is g?</text></questiontext>
  <answer fraction="100"><text>9.8</text><tolerance>0.2</tolerance></answer>
  <answer fraction="0"><text>10.5</text></answer>
</question>
</quiz>"""
QTI_1 = """<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2"><assessment><section>
<item ident="i1" title="organ">
  <itemmetadata><qtimetadata><qtimetadatafield>
    <fieldlabel>points_possible</fieldlabel><fieldentry>2.0</fieldentry>
  </qtimetadatafield></qtimetadata></itemmetadata>
  <presentation><material><mattext texttype="text/html">&lt;p&gt;What pumps blood?&lt;/p&gt;</mattext></material>
    <response_str ident="r"><render_fib><response_label ident="a"/></render_fib></response_str></presentation>
  <resprocessing><respcondition><conditionvar><varequal respident="r">heart</varequal></conditionvar>
    <setvar action="Set" varname="SCORE">100</setvar></respcondition></resprocessing>
</item></section></assessment></questestinterop>"""
QTI_2 = """<assessmentItem xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1" identifier="i1" title="organ">
<outcomeDeclaration identifier="MAXSCORE"><defaultValue><value>2</value></defaultValue></outcomeDeclaration>
<itemBody><rubricBlock view="scorer"><p>heart</p></rubricBlock>
<extendedTextInteraction responseIdentifier="R"><prompt>What pumps blood?</prompt></extendedTextInteraction></itemBody>
</assessmentItem>"""
QTI_3 = """<qti-assessment-item xmlns="http://www.imsglobal.org/xsd/imsqtiasi_v3p0" identifier="i1" title="organ">
<qti-response-declaration identifier="R"><qti-correct-response><qti-value>heart</qti-value></qti-correct-response>
</qti-response-declaration><qti-outcome-declaration identifier="SCORE" normal-maximum="2"/>
<qti-item-body><p>What pumps blood? <qti-text-entry-interaction response-identifier="R"/></p></qti-item-body>
</qti-assessment-item>"""


def read_keys(path):
    return {question.name: question.key("") for question in read_key(path)}


def write_key(tmp_path, *rows):
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return write_csv(tmp_path / "key.csv", [columns, *([row.get(column, "") for column in columns] for row in rows)])


def test_the_columns_express_the_whole_scheme_and_survive_a_download(tmp_path):
    path = write_key(
        tmp_path,
        {"question_id": "Q1", "question": "How?", "max_points": 3, "step": 0.5, "ordered": "yes", "reject": "magic"},
        {"point": "450 / 37", "working": "yes", "hint": "Divide."},
        {"point": "-12.2", "tolerance": 0.2, "wordings": "|x|", "ignore": "about"},
        {"point": "fast", "group": "A", "group_max": 1, "depends_on": 2},
        {"point": "=quick", "group": "A", "wordings": "rapid | swift"},
        {"level": "1-3", "descriptor": "Some of it."},
    )
    key = read_keys(path)["Q1"]
    assert key.points == (
        GivenPoint("450 / 37", hint="Divide.", is_working=True),
        GivenPoint("-12.2", wordings=("|x|",), minimum=-12.4, maximum=-12),
        GivenPoint("fast", group="A", depends_on=1),
        GivenPoint("=quick", wordings=("rapid", "swift"), group="A"),
    )
    assert (key.step, key.is_ordered, key.groups) == (0.5, True, (PointGroup("A", 1),))
    assert key.rules == (WordingRule("reject", "magic"), WordingRule("ignore", "about", 1))
    assert key.levels == (Level(1, 3, "Some of it."),)
    keys = read_keys(ROOT / "tests/data/mark_scheme/key-as-printed.csv")
    keys["Q5"] = replace(key, references=(*key.references, Reference("It is fast.")), unparsed_lines=("allow ecf",))
    path.write_text(render_key_file(keys), "utf-8", newline="")
    assert read_keys(path) == keys


def test_a_teachers_headers_are_read_and_unknown_ones_reported(tmp_path):
    row = {"Question": "Why?", "Mark scheme": "It is hot.", "Mark out of": 2, "Reference number": "A17", "Empty": ""}
    [question] = read_key(write_key(tmp_path, row, {"Question": "Total", "Mark out of": 2}))
    assert (question.key("").references, question.key("").max_points) == ((Reference("It is hot."),), 2)
    assert question.notes == ['key.csv: the column "Reference number" is not a key column, so it was not used']


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"max_points": "inf"}, "max_points is"),
        ({"max_points": "1e999"}, "max_points is"),
        ({"max_points": "1e12"}, "has max_points 1e\\+12"),
        ({"step": 5}, "has step 5"),
        ({"hint": "Think."}, "hint is filled in, but the row has no point"),
        ({"point": "a", "group": "A"}, "has no group_max"),
        ({"point": "12", "minimum": 13, "maximum": 11}, "the smaller first"),
        ({"point": "a", "tolerance": 1}, "has a range, but no number"),
        ({"point": "a", "depends_on": 1}, "an earlier point"),
        ({"ordered": "maybe"}, "write yes or no"),
        ({"level": "high"}, 'level is "high"'),
        ({"model answer": "other"}, "could each be the reference"),
    ],
)
def test_a_bad_cell_is_refused_with_its_row(tmp_path, fields, message):
    path = write_key(tmp_path, {"question_id": "Q1", "reference": "It is hot.", "max_points": 2} | fields)
    with pytest.raises(InputError, match=f"key.csv, row [12]: .*{message}"):
        read_keys(path)


def test_moodle_xml_gives_the_information_for_graders(tmp_path):
    (path := tmp_path / "questions.xml").write_text(MOODLE_XML)
    essay, blank, numerical = read_key(path)
    assert (essay.text, essay.key("").max_points, blank.filled) == ("Why does air move?", 2, False)
    assert [point.text for point in essay.key("").points] == ["heat rises", "air cools"]
    assert [(point.minimum, point.maximum) for point in numerical.key("").points] == [(9.6, 10)]
    assert essay.notes == ["questions.xml has no model answer for: blank"]


@pytest.mark.parametrize("document", [QTI_1, QTI_2, QTI_3], ids=["1.2", "2.1", "3.0"])
def test_a_qti_package_gives_its_answers(tmp_path, document):
    with zipfile.ZipFile(path := tmp_path / "quiz.zip", "w") as archive:
        archive.writestr("imsmanifest.xml", "<manifest/>")
        archive.writestr("items/item.xml", document)
    key = read_keys(path)["organ"]
    assert (key.question, key.references, key.max_points) == ("What pumps blood?", (Reference("heart"),), 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<quiz><question>", "is not readable"),
        ('<!DOCTYPE quiz [<!ENTITY a "aaaa">]><quiz>&a;</quiz>', "is not readable"),
        ("<html/>", "has no essay"),
    ],
)
def test_other_xml_is_refused(tmp_path, content, message):
    (path := tmp_path / "key.xml").write_text(content)
    with pytest.raises(InputError, match=message):
        read_key(path)
