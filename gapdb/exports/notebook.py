"""Subclasses of the result records that Jupyter displays as tables and charts, through `_repr_html_`."""

from typing import Any

from gapdb.domain.marks import MarkedQuiz
from gapdb.domain.reports import Comparison, Explanation, Leaderboard, OverallLeaderboard
from gapdb.exports.result_tables import build_comparison_tables, build_overall_tables

MAX_DISPLAYED_ANSWERS = 50
QUIZ_COLUMNS = ("student", "question_id", "answer", "points", "max_points", "marked_by", "reason")


class DisplayedLeaderboard(Leaderboard):
    def _repr_html_(self) -> str:
        return _render_fragment(boards=[self])


class DisplayedLeaderboards(list[Leaderboard]):
    def _repr_html_(self) -> str | None:
        return _render_fragment(boards=self) if self else None


class DisplayedOverallLeaderboard(OverallLeaderboard):
    def _repr_html_(self) -> str:
        return _render_fragment(overall=self, tables=build_overall_tables(self))


class DisplayedComparison(Comparison):
    def _repr_html_(self) -> str:
        return _render_fragment(comparison=self, tables=build_comparison_tables(self))


class DisplayedExplanation(Explanation):
    def _repr_html_(self) -> str:
        from gapdb.exports.explanations import build_explanation_context

        return _render_fragment(**build_explanation_context(self))


class DisplayedMarkedQuiz(MarkedQuiz):
    def _repr_html_(self) -> str:
        rows = [answer.as_row() for answer in self.answers[:MAX_DISPLAYED_ANSWERS]]
        title = f"{self.name}: {len(rows):,} of {len(self.answers):,} answers; {self.flagged_count:,} flagged in all"
        return _render_fragment(tables={title: [{name: row[name] for name in QUIZ_COLUMNS} for row in rows]})


def add_quiz_display(quiz: MarkedQuiz) -> MarkedQuiz:
    return DisplayedMarkedQuiz(**vars(quiz))


def _render_fragment(**context: Any) -> str:
    from gapdb.exports.pages import render_template

    return render_template("notebook.html", **context)
