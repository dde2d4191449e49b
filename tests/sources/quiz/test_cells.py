import pytest

from gapdb.sources.quiz.attachments import is_attachment_only
from gapdb.sources.quiz.cells import CellError, convert_html_to_text, parse_number


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>x<sup>2</sup> and CO<sub>2</sub></p>", "x^2 and CO2"),
        ("<table><tr><td><p>a</p></td><td>1</td></tr><tr><td>b</td><td>2</td></tr></table>", "a | 1\nb | 2"),
        ("<p>&lt;b&gt; is&nbsp;bold</p><script>alert(1)</script>", "<b> is bold"),
        ("<ul><li>one</li><li>two</li></ul>", "one\ntwo"),
        ("if a<b and c>d", "if a<b and c>d"),
    ],
)
def test_html_is_converted_to_text(markup, expected):
    assert convert_html_to_text(markup) == expected


@pytest.mark.parametrize(
    ("cell", "expected"), [("2,5", 2.5), ("3/5", 3), ("4 points", 4), (".5", 0.5), ("", None), ("1,250", 1.25)]
)
def test_typed_numbers_are_parsed(cell, expected):
    assert parse_number(cell, "mark", out_of=5) == expected


@pytest.mark.parametrize("cell", ["1e999", "inf", "five", "3/4", "1,250"])
def test_an_infinite_or_ambiguous_number_is_refused(cell):
    with pytest.raises(CellError, match=f'max_points is "{cell}"'):
        parse_number(cell, "max_points")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Attachments: my-answer.txt (46\xa0bytes)", True),
        ("Anhänge: Aufgabe 1.pdf (1,2 MB), b.png (3 KB)", True),
        ("Please see the file that I attached.\nAttachments: a.docx (12.5 KB)", True),
        ("my answer.docx", True),
        ("https://drive.google.com/open?id=1AbC", True),
        ("[image: not shown]", True),
        ("More resistance means less current.\nAttachments: sketch.txt (46 bytes)", False),
        ("Size: an int (4 bytes)", False),
        ("The program reads all of its settings from the file config.txt", False),
        ("", False),
    ],
)
def test_an_answer_that_is_only_a_file_is_recognised(text, expected):
    assert is_attachment_only(text) is expected
