import re

import gapdb


def test_the_report_is_self_contained(scored_quiz):
    page = gapdb.report("report.html").read_text("utf-8")
    assert "<h3>quiz: marks</h3>" in page
    assert "Not run yet" in page
    assert not re.search(r"<script|<link|src=|https?:", page)
