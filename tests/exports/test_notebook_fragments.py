import re

from factories import make_answer

from gapdb.domain.marks import MarkedAnswer, MarkedQuiz
from gapdb.exports.notebook import MAX_DISPLAYED_ANSWERS, add_quiz_display


def test_a_quiz_displays_its_first_answers_with_styles_that_stay_in_the_cell():
    answer = MarkedAnswer(make_answer("<b>", "y"), "g1", 0.5, "keypoints", None, [], [], "unsure", 0.5, "")
    fragment = add_quiz_display(MarkedQuiz("quiz", "plain", "keypoints", [answer] * 60))._repr_html_()
    assert "quiz: 50 of 60 answers; 60 flagged in all" in fragment
    assert fragment.count("<td>&lt;b&gt;</td>") == MAX_DISPLAYED_ANSWERS
    assert re.search(r"<style>\.gapdb-result \{.*?& \{\s*--ink:", fragment, re.DOTALL)
