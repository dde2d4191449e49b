"""Create the corpus, analysis, results and review layers"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "datasets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.CheckConstraint("kind IN ('public', 'file')", name=op.f("ck_datasets_kind")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_datasets")),
        sa.UniqueConstraint("name", name=op.f("uq_datasets_name")),
        sa.UniqueConstraint("token", name=op.f("uq_datasets_token")),
    )
    op.create_table(
        "analyses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_analyses_dataset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_analyses")),
        sa.UniqueConstraint("dataset_id", "digest", name=op.f("uq_analyses_dataset_id_digest")),
    )
    op.create_table(
        "dataset_versions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("layout", sa.Text(), nullable=False),
        sa.Column("source_digest", sa.Text(), nullable=False),
        sa.Column("content_digest", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.CheckConstraint("number >= 1", name=op.f("ck_dataset_versions_number")),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_dataset_versions_dataset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dataset_versions")),
        sa.UniqueConstraint("dataset_id", "number", name=op.f("uq_dataset_versions_dataset_id_number")),
    )
    op.create_table(
        "questions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_questions_dataset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_questions")),
        sa.UniqueConstraint("dataset_id", "name", name=op.f("uq_questions_dataset_id_name")),
    )
    op.create_table(
        "students",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("platform_id", sa.Text(), nullable=True),
        sa.Column("section", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_students_dataset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_students")),
        sa.UniqueConstraint("dataset_id", "key", name=op.f("uq_students_dataset_id_key")),
    )
    op.create_table(
        "answers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_answers_dataset_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_answers_question_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["student_id"], ["students.id"], name=op.f("fk_answers_student_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_answers")),
        sa.UniqueConstraint("dataset_id", "name", name=op.f("uq_answers_dataset_id_name")),
        sa.UniqueConstraint("question_id", "student_id", name=op.f("uq_answers_question_id_student_id")),
    )
    with op.batch_alter_table("answers", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_answers_student_id"), ["student_id"], unique=False)

    op.create_table(
        "arc_scores",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("relation", sa.Text(), nullable=False),
        sa.Column("governor", sa.Integer(), nullable=False),
        sa.Column("dependent", sa.Integer(), nullable=False),
        sa.Column("arc_type", sa.Integer(), nullable=True),
        sa.Column("criterion", sa.Integer(), nullable=True),
        sa.Column("matched_arcs", sa.Text(), nullable=True),
        sa.Column("association", sa.Double(), nullable=True),
        sa.Column("governor_relevance", sa.Double(), nullable=True),
        sa.Column("dependent_relevance", sa.Double(), nullable=True),
        sa.CheckConstraint("arc_type >= 1", name=op.f("ck_arc_scores_arc_type")),
        sa.CheckConstraint("criterion >= 1", name=op.f("ck_arc_scores_criterion")),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_arc_scores_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_arc_scores")),
    )
    op.create_table(
        "dependency_arcs",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("relation", sa.Text(), nullable=False),
        sa.Column("governor", sa.Integer(), nullable=False),
        sa.Column("dependent", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_dependency_arcs_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_dependency_arcs")),
    )
    op.create_table(
        "elbow_points",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("k", sa.Integer(), nullable=False),
        sa.Column("inertia", sa.Double(), nullable=False),
        sa.Column("chosen", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_elbow_points_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_elbow_points")),
    )
    op.create_table(
        "entailments",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entailment_logit", sa.Double(), nullable=False),
        sa.Column("contradiction_logit", sa.Double(), nullable=False),
        sa.Column("neutral_logit", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_entailments_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_entailments")),
    )
    op.create_table(
        "evidence",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("point", sa.Integer(), nullable=True),
        sa.Column("entailment", sa.Double(), nullable=False),
        sa.Column("contradiction", sa.Double(), nullable=False),
        sa.Column("word_coverage", sa.Double(), nullable=False),
        sa.Column("sense_coverage", sa.Double(), nullable=False),
        sa.Column("arc_coverage", sa.Double(), nullable=False),
        sa.Column("vector_similarity", sa.Double(), nullable=False),
        sa.Column("negation_differs", sa.Boolean(), nullable=False),
        sa.Column("opposed", sa.Boolean(), nullable=False),
        sa.Column("other_number", sa.Boolean(), nullable=False),
        sa.Column("evidence_start", sa.Integer(), nullable=True),
        sa.Column("evidence_end", sa.Integer(), nullable=True),
        sa.Column("span_start", sa.Integer(), nullable=True),
        sa.Column("span_end", sa.Integer(), nullable=True),
        sa.CheckConstraint("arc_coverage BETWEEN 0 AND 1", name=op.f("ck_evidence_arc_coverage")),
        sa.CheckConstraint("sense_coverage BETWEEN 0 AND 1", name=op.f("ck_evidence_sense_coverage")),
        sa.CheckConstraint("word_coverage BETWEEN 0 AND 1", name=op.f("ck_evidence_word_coverage")),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_evidence_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_evidence")),
    )
    op.create_table(
        "key_points",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("reference", sa.Integer(), nullable=False),
        sa.Column("point", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("claim", sa.Text(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("needed", sa.Integer(), nullable=True),
        sa.Column("span_start", sa.Integer(), nullable=True),
        sa.Column("span_end", sa.Integer(), nullable=True),
        sa.CheckConstraint("weight >= 0", name=op.f("ck_key_points_weight")),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_key_points_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_key_points")),
    )
    op.create_table(
        "node_pairs",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("reference_node", sa.Text(), nullable=False),
        sa.Column("answer_node", sa.Text(), nullable=False),
        sa.Column("initial", sa.Double(), nullable=False),
        sa.Column("converged", sa.Double(), nullable=False),
        sa.Column("final", sa.Double(), nullable=False),
        sa.CheckConstraint("converged >= 0", name=op.f("ck_node_pairs_converged")),
        sa.CheckConstraint("final BETWEEN 0 AND 1", name=op.f("ck_node_pairs_final")),
        sa.CheckConstraint("initial BETWEEN 0 AND 1", name=op.f("ck_node_pairs_initial")),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_node_pairs_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_node_pairs")),
    )
    op.create_table(
        "node_scores",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("token", sa.Integer(), nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("total_out_dep", sa.Double(), nullable=True),
        sa.Column("total_in_dep", sa.Double(), nullable=True),
        sa.Column("total_context_relevance", sa.Double(), nullable=False),
        sa.Column("avg_out_dep", sa.Double(), nullable=True),
        sa.Column("avg_in_dep", sa.Double(), nullable=True),
        sa.Column("avg_context_relevance", sa.Double(), nullable=False),
        sa.Column("effective_score", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_node_scores_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_node_scores")),
    )
    op.create_table(
        "parses",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("doc", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_parses_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_parses")),
    )
    op.create_table(
        "predicate_clusters",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("predicate", sa.Text(), nullable=False),
        sa.Column("cluster", sa.Integer(), nullable=False),
        sa.Column("distance", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_predicate_clusters_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_predicate_clusters")),
    )
    op.create_table(
        "profiles",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("reference", sa.Integer(), nullable=False),
        sa.Column("terms", sa.Text(), nullable=False),
        sa.Column("relevance", sa.Double(), nullable=False),
        sa.Column("wrong_claim", sa.Double(), nullable=False),
        sa.Column("oddity", sa.Text(), nullable=True),
        sa.CheckConstraint("relevance BETWEEN 0 AND 1", name=op.f("ck_profiles_relevance")),
        sa.CheckConstraint("wrong_claim BETWEEN 0 AND 1", name=op.f("ck_profiles_wrong_claim")),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_profiles_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_profiles")),
    )
    op.create_table(
        "reference_sets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("family", sa.Text(), nullable=False),
        sa.Column("assignment", sa.Text(), nullable=True),
        sa.Column("standard", sa.Boolean(), nullable=True),
        sa.Column("max_points", sa.Double(), nullable=False),
        sa.Column("needed", sa.Integer(), nullable=True),
        sa.CheckConstraint("max_points > 0", name=op.f("ck_reference_sets_max_points")),
        sa.CheckConstraint("needed >= 1", name=op.f("ck_reference_sets_needed")),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_reference_sets_question_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reference_sets")),
        sa.UniqueConstraint("question_id", "digest", name=op.f("uq_reference_sets_question_id_digest")),
    )
    op.create_table(
        "rejected_rows",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("student", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["version_id"], ["dataset_versions.id"], name=op.f("fk_rejected_rows_version_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("version_id", "position", name=op.f("pk_rejected_rows")),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("system", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("signature", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.CheckConstraint("status IN ('started', 'graded', 'finished')", name=op.f("ck_runs_status")),
        sa.ForeignKeyConstraint(
            ["version_id"], ["dataset_versions.id"], name=op.f("fk_runs_version_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_runs")),
        sa.UniqueConstraint("version_id", "signature", name=op.f("uq_runs_version_id_signature")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "token_types",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("token", sa.Integer(), nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("token_type", sa.Text(), nullable=False),
        sa.Column("aligned_word", sa.Text(), nullable=True),
        sa.Column("word_relation", sa.Text(), nullable=True),
        sa.CheckConstraint("token_type IN ('SW', 'Q', 'A', 'QA', 'OT')", name=op.f("ck_token_types_token_type")),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_token_types_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_token_types")),
    )
    op.create_table(
        "triples",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("predicate", sa.Text(), nullable=True),
        sa.Column("object", sa.Text(), nullable=True),
        sa.Column("subject_start", sa.Integer(), nullable=True),
        sa.Column("subject_end", sa.Integer(), nullable=True),
        sa.Column("predicate_start", sa.Integer(), nullable=True),
        sa.Column("predicate_end", sa.Integer(), nullable=True),
        sa.Column("object_start", sa.Integer(), nullable=True),
        sa.Column("object_end", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_triples_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_triples")),
    )
    op.create_table(
        "words",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("token", sa.Integer(), nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("lemma", sa.Text(), nullable=False),
        sa.Column("stop", sa.Boolean(), nullable=False),
        sa.Column("negated", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_words_analysis_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_words")),
    )
    op.create_table(
        "answer_revisions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("answer_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["answer_id"], ["answers.id"], name=op.f("fk_answer_revisions_answer_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_answer_revisions")),
        sa.UniqueConstraint("answer_id", "digest", name=op.f("uq_answer_revisions_answer_id_digest")),
    )
    op.create_table(
        "gap_scores",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("subset", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("n", sa.Integer(), nullable=False),
        sa.Column("precision", sa.Double(), nullable=False),
        sa.Column("recall", sa.Double(), nullable=False),
        sa.Column("f1", sa.Double(), nullable=False),
        sa.Column("balanced_accuracy", sa.Double(), nullable=True),
        sa.Column("f1_low", sa.Double(), nullable=True),
        sa.Column("f1_high", sa.Double(), nullable=True),
        sa.Column("balanced_accuracy_low", sa.Double(), nullable=True),
        sa.Column("balanced_accuracy_high", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_gap_scores_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "subset", name=op.f("pk_gap_scores")),
    )
    op.create_table(
        "given_points",
        sa.Column("reference_set_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("wordings", sa.Text(), nullable=False),
        sa.CheckConstraint("weight > 0", name=op.f("ck_given_points_weight")),
        sa.ForeignKeyConstraint(
            ["reference_set_id"],
            ["reference_sets.id"],
            name=op.f("fk_given_points_reference_set_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("reference_set_id", "position", name=op.f("pk_given_points")),
    )
    op.create_table(
        "grade_cells",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("protocol", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("subset", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("rater", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("human_points", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("points", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("n", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_grade_cells_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint(
            "run_id", "protocol", "subset", "rater", "human_points", "points", name=op.f("pk_grade_cells")
        ),
    )
    op.create_table(
        "grade_scores",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("protocol", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("subset", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("rater", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("n", sa.Integer(), nullable=False),
        sa.Column("pearson", sa.Double(), nullable=True),
        sa.Column("rmse", sa.Double(), nullable=False),
        sa.Column("qwk", sa.Double(), nullable=True),
        sa.Column("exact_agreement", sa.Double(), nullable=False),
        sa.Column("adjacent_agreement", sa.Double(), nullable=False),
        sa.Column("smd", sa.Double(), nullable=True),
        sa.Column("prmse", sa.Double(), nullable=True),
        sa.Column("pearson_low", sa.Double(), nullable=True),
        sa.Column("pearson_high", sa.Double(), nullable=True),
        sa.Column("rmse_low", sa.Double(), nullable=True),
        sa.Column("rmse_high", sa.Double(), nullable=True),
        sa.Column("qwk_low", sa.Double(), nullable=True),
        sa.Column("qwk_high", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_grade_scores_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "protocol", "subset", "rater", name=op.f("pk_grade_scores")),
    )
    op.create_table(
        "label_cells",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("split", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("subset", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("human_label", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("label", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("n", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_label_cells_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "split", "subset", "human_label", "label", name=op.f("pk_label_cells")),
    )
    op.create_table(
        "label_scores",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("split", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("subset", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("n", sa.Integer(), nullable=False),
        sa.Column("macro_f1", sa.Double(), nullable=False),
        sa.Column("weighted_f1", sa.Double(), nullable=False),
        sa.Column("accuracy", sa.Double(), nullable=False),
        sa.Column("two_way_macro_f1", sa.Double(), nullable=False),
        sa.Column("macro_f1_low", sa.Double(), nullable=True),
        sa.Column("macro_f1_high", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_label_scores_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "split", "subset", name=op.f("pk_label_scores")),
    )
    op.create_table(
        "reference_answers",
        sa.Column("reference_set_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("quality", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["reference_set_id"],
            ["reference_sets.id"],
            name=op.f("fk_reference_answers_reference_set_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("reference_set_id", "position", name=op.f("pk_reference_answers")),
    )
    op.create_table(
        "run_steps",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("step", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_run_steps_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "step", name=op.f("pk_run_steps")),
    )
    op.create_table(
        "annotations",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("annotator", sa.Text(), nullable=False),
        sa.Column("reference", sa.Text(), nullable=False),
        sa.Column("gaps", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["answer_revisions.id"], name=op.f("fk_annotations_revision_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_annotations")),
    )
    with op.batch_alter_table("annotations", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_annotations_revision_id"), ["revision_id"], unique=False)

    op.create_table(
        "entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("reference_set_id", sa.Integer(), nullable=False),
        sa.Column("split", sa.Text(), nullable=True),
        sa.Column("gaps_annotated", sa.Boolean(), nullable=False),
        sa.CheckConstraint(
            "split IN ('train', 'unseen-answers', 'unseen-questions', 'unseen-domains')", name=op.f("ck_entries_split")
        ),
        sa.ForeignKeyConstraint(
            ["reference_set_id"], ["reference_sets.id"], name=op.f("fk_entries_reference_set_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["answer_revisions.id"], name=op.f("fk_entries_revision_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["version_id"], ["dataset_versions.id"], name=op.f("fk_entries_version_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_entries")),
        sa.UniqueConstraint("version_id", "position", name=op.f("uq_entries_version_id_position")),
    )
    with op.batch_alter_table("entries", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_entries_reference_set_id"), ["reference_set_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_entries_revision_id"), ["revision_id"], unique=False)

    op.create_table(
        "teacher_marks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("points", sa.Double(), nullable=True),
        sa.Column("max_points", sa.Double(), nullable=False),
        sa.Column("suggested_points", sa.Double(), nullable=True),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("missing_points", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.CheckConstraint("source IN ('export', 'sheet', 'web')", name=op.f("ck_teacher_marks_source")),
        sa.CheckConstraint("points >= 0", name=op.f("ck_teacher_marks_points")),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["answer_revisions.id"], name=op.f("fk_teacher_marks_revision_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_teacher_marks")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("teacher_marks", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_teacher_marks_revision_id"), ["revision_id"], unique=False)

    op.create_table(
        "entry_groups",
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["entry_id"], ["entries.id"], name=op.f("fk_entry_groups_entry_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("entry_id", "name", name=op.f("pk_entry_groups")),
    )
    op.create_table(
        "gaps",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("gap", sa.Text(), nullable=False),
        sa.Column("span_start", sa.Integer(), nullable=True),
        sa.Column("span_end", sa.Integer(), nullable=True),
        sa.Column("gap_case", sa.Integer(), nullable=True),
        sa.CheckConstraint("gap_case >= 1", name=op.f("ck_gaps_gap_case")),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name=op.f("fk_gaps_entry_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_gaps_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "position", "entry_id", name=op.f("pk_gaps")),
    )
    with op.batch_alter_table("gaps", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_gaps_entry_id"), ["entry_id"], unique=False)

    op.create_table(
        "grades",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("protocol", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("points", sa.Double(), nullable=True),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("doubt", sa.Double(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.CheckConstraint("label IN ('correct', 'contradictory', 'incorrect')", name=op.f("ck_grades_label")),
        sa.CheckConstraint(
            "protocol IN ('unseen', 'train', 'marked-20', 'marked-80', 'taught')", name=op.f("ck_grades_protocol")
        ),
        sa.CheckConstraint("doubt BETWEEN 0 AND 1", name=op.f("ck_grades_doubt")),
        sa.CheckConstraint("points >= 0", name=op.f("ck_grades_points")),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name=op.f("fk_grades_entry_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_grades_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "entry_id", "protocol", name=op.f("pk_grades")),
    )
    with op.batch_alter_table("grades", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_grades_entry_id"), ["entry_id"], unique=False)

    op.create_table(
        "human_gaps",
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("gap", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name=op.f("fk_human_gaps_entry_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("entry_id", "position", name=op.f("pk_human_gaps")),
    )
    op.create_table(
        "human_labels",
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.CheckConstraint("label IN ('correct', 'contradictory', 'incorrect')", name=op.f("ck_human_labels_label")),
        sa.ForeignKeyConstraint(
            ["entry_id"], ["entries.id"], name=op.f("fk_human_labels_entry_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("entry_id", name=op.f("pk_human_labels")),
    )
    op.create_table(
        "human_marks",
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("rater", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("points", sa.Double(), nullable=False),
        sa.CheckConstraint("points >= 0", name=op.f("ck_human_marks_points")),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name=op.f("fk_human_marks_entry_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("entry_id", "rater", name=op.f("pk_human_marks")),
    )
    op.create_table(
        "kept_pairs",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("reference_node", sa.Text(), nullable=False),
        sa.Column("answer_node", sa.Text(), nullable=False),
        sa.Column("filter", sa.Text(), nullable=False),
        sa.CheckConstraint("filter IN ('threshold', 'exact', 'best')", name=op.f("ck_kept_pairs_filter")),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name=op.f("fk_kept_pairs_entry_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_kept_pairs_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "position", "entry_id", name=op.f("pk_kept_pairs")),
    )
    with op.batch_alter_table("kept_pairs", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_kept_pairs_entry_id"), ["entry_id"], unique=False)

    op.create_table(
        "run_analyses",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("role", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_id"], ["analyses.id"], name=op.f("fk_run_analyses_analysis_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["entry_id"], ["entries.id"], name=op.f("fk_run_analyses_entry_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_run_analyses_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "entry_id", "role", name=op.f("pk_run_analyses")),
    )
    with op.batch_alter_table("run_analyses", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_run_analyses_analysis_id"), ["analysis_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_run_analyses_entry_id"), ["entry_id"], unique=False)

    op.create_table(
        "verdicts",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("point", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("probability", sa.Double(), nullable=False),
        sa.Column("evidence_start", sa.Integer(), nullable=True),
        sa.Column("evidence_end", sa.Integer(), nullable=True),
        sa.CheckConstraint("verdict IN ('covered', 'missing', 'contradicted')", name=op.f("ck_verdicts_verdict")),
        sa.CheckConstraint("probability BETWEEN 0 AND 1", name=op.f("ck_verdicts_probability")),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name=op.f("fk_verdicts_entry_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_verdicts_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "position", "entry_id", name=op.f("pk_verdicts")),
    )
    with op.batch_alter_table("verdicts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_verdicts_entry_id"), ["entry_id"], unique=False)

    op.create_table(
        "vettings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("annotation_id", sa.Integer(), nullable=False),
        sa.Column("vetter", sa.Text(), nullable=False),
        sa.Column("agrees", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["annotation_id"], ["annotations.id"], name=op.f("fk_vettings_annotation_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_vettings")),
    )
    with op.batch_alter_table("vettings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_vettings_annotation_id"), ["annotation_id"], unique=False)

    op.create_table(
        "gap_matches",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("entry_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("human_position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("rouge_precision", sa.Double(), nullable=False),
        sa.Column("rouge_recall", sa.Double(), nullable=False),
        sa.Column("rouge_f1", sa.Double(), nullable=False),
        sa.CheckConstraint("rouge_f1 BETWEEN 0 AND 1", name=op.f("ck_gap_matches_rouge_f1")),
        sa.ForeignKeyConstraint(
            ["run_id", "entry_id", "position"],
            ["gaps.run_id", "gaps.entry_id", "gaps.position"],
            name="fk_gap_matches_gap",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_gap_matches_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "entry_id", "position", "human_position", name=op.f("pk_gap_matches")),
    )
