from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gapdb.exports.tables import render_table

NAMES = ["system", "macro_f1"]
ROWS = [["no-gaps", 0.5], ["50% & $5 {x} ~^\\ <a|b> --", None], ["[1] *", 12]]


def test_latex_escapes_text_and_aligns_numbers():
    assert render_table(NAMES, ROWS, "latex", "a\ntitle").splitlines() == [
        "",
        "% a title",
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"system & macro\_f1 \\",
        r"\midrule",
        r"no-gaps & 0.500 \\",
        r"50\% \& \$5 \{x\} \textasciitilde{}\textasciicircum{}\textbackslash{} "
        r"\textless{}a\textbar{}b\textgreater{} -{}- & - \\",
        r"{[}1{]} {*} & 12 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_markdown_leaves_ordinary_names_readable():
    assert render_table(NAMES, [["a [0.1, 0.2]", 0.5]], "markdown").splitlines() == [
        "| system | macro_f1 |",
        "| --- | ---: |",
        "| a [0.1, 0.2] | 0.500 |",
    ]


@given(st.text("ab1 |\\`*_[]()<>&;#!~$:/-", min_size=1).map(str.strip))
@example("![a](b) <b>a</b> __a__ a\\|b &amp;")
def test_a_markdown_cell_renders_as_its_text(text):
    html = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(render_table(NAMES, [[text, 1]], "markdown"))
    )
    cells = BeautifulSoup(html, "html.parser").select("td")
    assert [cell.get_text() for cell in cells] == [text, "1"]
    assert not cells[0].find()


def test_a_long_cell_wraps_and_control_characters_are_removed():
    lines = render_table(["text"], [["\x1b[2J" + " word" * 14]]).splitlines()
    assert [line.split() for line in lines[2:]] == [["[2J", *["word"] * 10], ["word"] * 4]
