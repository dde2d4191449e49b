BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE analyses (
	id INTEGER NOT NULL, 
	dataset_id INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	CONSTRAINT pk_analyses PRIMARY KEY (id), 
	CONSTRAINT fk_analyses_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE, 
	CONSTRAINT uq_analyses_dataset_id_digest UNIQUE (dataset_id, digest)
);
CREATE TABLE annotations (
	id INTEGER NOT NULL, 
	revision_id INTEGER NOT NULL, 
	annotator TEXT NOT NULL, 
	reference TEXT NOT NULL, 
	gaps TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_annotations PRIMARY KEY (id), 
	CONSTRAINT fk_annotations_revision_id FOREIGN KEY(revision_id) REFERENCES answer_revisions (id) ON DELETE CASCADE
);
INSERT INTO "annotations" VALUES(1,3,'first','The heart pumps blood.','pumps blood','2027-01-08 14:18:19.408398');
CREATE TABLE answer_revisions (
	id INTEGER NOT NULL, 
	answer_id INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT pk_answer_revisions PRIMARY KEY (id), 
	CONSTRAINT fk_answer_revisions_answer_id FOREIGN KEY(answer_id) REFERENCES answers (id) ON DELETE CASCADE, 
	CONSTRAINT uq_answer_revisions_answer_id_digest UNIQUE (answer_id, digest)
);
INSERT INTO "answer_revisions" VALUES(1,1,'ca09575f58834c9d0651f1f2924e4e17','It''s a pump for blood.');
INSERT INTO "answer_revisions" VALUES(2,2,'10c139900334076c299ecfaf5cc873a7','"N2" and O₂');
INSERT INTO "answer_revisions" VALUES(3,3,'3780a89f9ef63e651fc3a1e5f56a32d4','The liver makes bile.');
INSERT INTO "answer_revisions" VALUES(4,4,'3bc7f4e275ccffd0294afffec3fad611','helium');
CREATE TABLE answers (
	id INTEGER NOT NULL, 
	dataset_id INTEGER NOT NULL, 
	question_id INTEGER NOT NULL, 
	student_id INTEGER, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_answers PRIMARY KEY (id), 
	CONSTRAINT fk_answers_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE, 
	CONSTRAINT fk_answers_question_id FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE, 
	CONSTRAINT fk_answers_student_id FOREIGN KEY(student_id) REFERENCES students (id) ON DELETE CASCADE, 
	CONSTRAINT uq_answers_dataset_id_name UNIQUE (dataset_id, name), 
	CONSTRAINT uq_answers_question_id_student_id UNIQUE (question_id, student_id)
);
INSERT INTO "answers" VALUES(1,1,1,1,'s1/Q1');
INSERT INTO "answers" VALUES(2,1,2,1,'s1/Q2');
INSERT INTO "answers" VALUES(3,1,1,2,'s2/Q1');
INSERT INTO "answers" VALUES(4,1,2,2,'s2/Q2');
CREATE TABLE arc_scores (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	relation TEXT NOT NULL, 
	governor INTEGER NOT NULL, 
	dependent INTEGER NOT NULL, 
	arc_type INTEGER, 
	criterion INTEGER, 
	matched_arcs TEXT, 
	association DOUBLE, 
	governor_relevance DOUBLE, 
	dependent_relevance DOUBLE, 
	CONSTRAINT pk_arc_scores PRIMARY KEY (analysis_id, position), 
	CONSTRAINT ck_arc_scores_arc_type CHECK (arc_type >= 1), 
	CONSTRAINT ck_arc_scores_criterion CHECK (criterion >= 1), 
	CONSTRAINT fk_arc_scores_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE dataset_versions (
	id INTEGER NOT NULL, 
	dataset_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	layout TEXT NOT NULL, 
	source_digest TEXT NOT NULL, 
	content_digest TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_dataset_versions PRIMARY KEY (id), 
	CONSTRAINT ck_dataset_versions_number CHECK (number >= 1), 
	CONSTRAINT fk_dataset_versions_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE, 
	CONSTRAINT uq_dataset_versions_dataset_id_number UNIQUE (dataset_id, number)
);
INSERT INTO "dataset_versions" VALUES(1,1,1,'plain','fca52a8b93fd9773b7dc1b5115cf8313','74eb30050912df17238ebd8cc66dba08','2027-01-08 14:18:18.691834');
CREATE TABLE datasets (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	token TEXT NOT NULL, 
	CONSTRAINT pk_datasets PRIMARY KEY (id), 
	CONSTRAINT ck_datasets_kind CHECK (kind IN ('public', 'file')), 
	CONSTRAINT uq_datasets_name UNIQUE (name), 
	CONSTRAINT uq_datasets_token UNIQUE (token)
);
INSERT INTO "datasets" VALUES(1,'quiz','file','601fb0e8');
CREATE TABLE dependency_arcs (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	relation TEXT NOT NULL, 
	governor INTEGER NOT NULL, 
	dependent INTEGER NOT NULL, 
	CONSTRAINT pk_dependency_arcs PRIMARY KEY (analysis_id, position), 
	CONSTRAINT fk_dependency_arcs_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE elbow_points (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	k INTEGER NOT NULL, 
	inertia DOUBLE NOT NULL, 
	chosen BOOLEAN NOT NULL, 
	CONSTRAINT pk_elbow_points PRIMARY KEY (analysis_id, position), 
	CONSTRAINT fk_elbow_points_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE entailments (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	entailment_logit DOUBLE NOT NULL, 
	contradiction_logit DOUBLE NOT NULL, 
	neutral_logit DOUBLE NOT NULL, 
	CONSTRAINT pk_entailments PRIMARY KEY (analysis_id, position), 
	CONSTRAINT fk_entailments_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE entries (
	id INTEGER NOT NULL, 
	version_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	revision_id INTEGER NOT NULL, 
	reference_set_id INTEGER NOT NULL, 
	split TEXT, 
	gaps_annotated BOOLEAN NOT NULL, 
	CONSTRAINT pk_entries PRIMARY KEY (id), 
	CONSTRAINT ck_entries_split CHECK (split IN ('train', 'unseen-answers', 'unseen-questions', 'unseen-domains')), 
	CONSTRAINT fk_entries_reference_set_id FOREIGN KEY(reference_set_id) REFERENCES reference_sets (id) ON DELETE CASCADE, 
	CONSTRAINT fk_entries_revision_id FOREIGN KEY(revision_id) REFERENCES answer_revisions (id) ON DELETE CASCADE, 
	CONSTRAINT fk_entries_version_id FOREIGN KEY(version_id) REFERENCES dataset_versions (id) ON DELETE CASCADE, 
	CONSTRAINT uq_entries_version_id_position UNIQUE (version_id, position)
);
INSERT INTO "entries" VALUES(1,1,0,1,1,NULL,0);
INSERT INTO "entries" VALUES(2,1,1,2,2,NULL,0);
INSERT INTO "entries" VALUES(3,1,2,3,1,NULL,0);
INSERT INTO "entries" VALUES(4,1,3,4,2,NULL,0);
CREATE TABLE entry_groups (
	entry_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_entry_groups PRIMARY KEY (entry_id, name), 
	CONSTRAINT fk_entry_groups_entry_id FOREIGN KEY(entry_id) REFERENCES entries (id) ON DELETE CASCADE
);
CREATE TABLE evidence (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	point INTEGER, 
	entailment DOUBLE NOT NULL, 
	contradiction DOUBLE NOT NULL, 
	word_coverage DOUBLE NOT NULL, 
	sense_coverage DOUBLE NOT NULL, 
	arc_coverage DOUBLE NOT NULL, 
	vector_similarity DOUBLE NOT NULL, 
	negation_differs BOOLEAN NOT NULL, 
	opposed BOOLEAN NOT NULL, 
	other_number BOOLEAN NOT NULL, 
	evidence_start INTEGER, 
	evidence_end INTEGER, 
	span_start INTEGER, 
	span_end INTEGER, 
	CONSTRAINT pk_evidence PRIMARY KEY (analysis_id, position), 
	CONSTRAINT ck_evidence_arc_coverage CHECK (arc_coverage BETWEEN 0 AND 1), 
	CONSTRAINT ck_evidence_sense_coverage CHECK (sense_coverage BETWEEN 0 AND 1), 
	CONSTRAINT ck_evidence_word_coverage CHECK (word_coverage BETWEEN 0 AND 1), 
	CONSTRAINT fk_evidence_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE feeds (
	source_id INTEGER NOT NULL, 
	item TEXT NOT NULL, 
	dataset_id INTEGER, 
	content_digest TEXT NOT NULL, 
	runs_digest TEXT NOT NULL, 
	problem TEXT, 
	checked_at DATETIME NOT NULL, 
	refreshed_at DATETIME, 
	CONSTRAINT pk_feeds PRIMARY KEY (source_id, item), 
	CONSTRAINT fk_feeds_source_id FOREIGN KEY(source_id) REFERENCES sources (id) ON DELETE CASCADE, 
	CONSTRAINT fk_feeds_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE SET NULL
);
CREATE TABLE fits (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	part TEXT NOT NULL, 
	fitted_on TEXT NOT NULL, 
	CONSTRAINT pk_fits PRIMARY KEY (analysis_id, position), 
	CONSTRAINT fk_fits_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE gap_matches (
	run_id INTEGER NOT NULL, 
	entry_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	human_position INTEGER NOT NULL, 
	rouge_precision DOUBLE NOT NULL, 
	rouge_recall DOUBLE NOT NULL, 
	rouge_f1 DOUBLE NOT NULL, 
	CONSTRAINT pk_gap_matches PRIMARY KEY (run_id, entry_id, position, human_position), 
	CONSTRAINT ck_gap_matches_rouge_f1 CHECK (rouge_f1 BETWEEN 0 AND 1), 
	CONSTRAINT fk_gap_matches_gap FOREIGN KEY(run_id, entry_id, position) REFERENCES gaps (run_id, entry_id, position) ON DELETE CASCADE, 
	CONSTRAINT fk_gap_matches_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE gap_scores (
	run_id INTEGER NOT NULL, 
	subset TEXT NOT NULL, 
	n INTEGER NOT NULL, 
	precision DOUBLE NOT NULL, 
	recall DOUBLE NOT NULL, 
	f1 DOUBLE NOT NULL, 
	balanced_accuracy DOUBLE, 
	f1_low DOUBLE, 
	f1_high DOUBLE, 
	balanced_accuracy_low DOUBLE, 
	balanced_accuracy_high DOUBLE, 
	CONSTRAINT pk_gap_scores PRIMARY KEY (run_id, subset), 
	CONSTRAINT fk_gap_scores_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE gaps (
	run_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	entry_id INTEGER NOT NULL, 
	gap TEXT NOT NULL, 
	span_start INTEGER, 
	span_end INTEGER, 
	gap_case INTEGER, 
	CONSTRAINT pk_gaps PRIMARY KEY (run_id, position, entry_id), 
	CONSTRAINT ck_gaps_gap_case CHECK (gap_case >= 1), 
	CONSTRAINT fk_gaps_entry_id FOREIGN KEY(entry_id) REFERENCES entries (id) ON DELETE CASCADE, 
	CONSTRAINT fk_gaps_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "gaps" VALUES(1,0,3,'The heart pumps blood',0,21,NULL);
INSERT INTO "gaps" VALUES(1,0,2,'nitrogen',0,8,NULL);
INSERT INTO "gaps" VALUES(1,1,2,'oxygen',10,16,NULL);
INSERT INTO "gaps" VALUES(1,2,2,'argon',18,23,NULL);
INSERT INTO "gaps" VALUES(1,0,4,'nitrogen',0,8,NULL);
INSERT INTO "gaps" VALUES(1,1,4,'oxygen',10,16,NULL);
INSERT INTO "gaps" VALUES(1,2,4,'argon',18,23,NULL);
CREATE TABLE given_points (
	reference_set_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	weight DOUBLE NOT NULL, 
	wordings TEXT NOT NULL, 
	CONSTRAINT pk_given_points PRIMARY KEY (reference_set_id, position), 
	CONSTRAINT ck_given_points_weight CHECK (weight > 0), 
	CONSTRAINT fk_given_points_reference_set_id FOREIGN KEY(reference_set_id) REFERENCES reference_sets (id) ON DELETE CASCADE
);
INSERT INTO "given_points" VALUES(2,0,'nitrogen',1.0,'N2');
INSERT INTO "given_points" VALUES(2,1,'oxygen',1.5,'O2
dioxygen');
INSERT INTO "given_points" VALUES(2,2,'argon',1.0,'');
CREATE TABLE grade_cells (
	run_id INTEGER NOT NULL, 
	protocol TEXT NOT NULL, 
	subset TEXT NOT NULL, 
	rater TEXT NOT NULL, 
	human_points INTEGER NOT NULL, 
	points INTEGER NOT NULL, 
	n INTEGER NOT NULL, 
	CONSTRAINT pk_grade_cells PRIMARY KEY (run_id, protocol, subset, rater, human_points, points), 
	CONSTRAINT fk_grade_cells_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "grade_cells" VALUES(1,'unseen','all','teacher',2,2,1);
INSERT INTO "grade_cells" VALUES(1,'unseen','all','a',4,0,1);
INSERT INTO "grade_cells" VALUES(1,'unseen','all','a',0,0,1);
INSERT INTO "grade_cells" VALUES(1,'unseen','all','a',1,0,1);
INSERT INTO "grade_cells" VALUES(1,'unseen','all','a',2,2,1);
INSERT INTO "grade_cells" VALUES(1,'rater:a','all','teacher',2,2,1);
CREATE TABLE grade_scores (
	run_id INTEGER NOT NULL, 
	protocol TEXT NOT NULL, 
	subset TEXT NOT NULL, 
	rater TEXT NOT NULL, 
	n INTEGER NOT NULL, 
	pearson DOUBLE, 
	rmse DOUBLE NOT NULL, 
	qwk DOUBLE, 
	exact_agreement DOUBLE NOT NULL, 
	adjacent_agreement DOUBLE NOT NULL, 
	smd DOUBLE, 
	prmse DOUBLE, 
	pearson_low DOUBLE, 
	pearson_high DOUBLE, 
	rmse_low DOUBLE, 
	rmse_high DOUBLE, 
	qwk_low DOUBLE, 
	qwk_high DOUBLE, 
	CONSTRAINT pk_grade_scores PRIMARY KEY (run_id, protocol, subset, rater), 
	CONSTRAINT fk_grade_scores_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "grade_scores" VALUES(1,'rater:a','all','teacher',1,NULL,0.0,NULL,1.0,1.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "grade_scores" VALUES(1,'unseen','all','a',4,1.39121668728050484897e-01,2.01556443707463728287e+00,5.55555555555555802271e-02,0.5,0.75,-6.26047509276227209795e-01,NULL,1.39121668728050484897e-01,1.0,0.0,2.85043856274784479509e+00,0.0,1.0);
INSERT INTO "grade_scores" VALUES(1,'unseen','all','teacher',1,NULL,0.0,NULL,1.0,1.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE grades (
	run_id INTEGER NOT NULL, 
	entry_id INTEGER NOT NULL, 
	protocol TEXT NOT NULL, 
	points DOUBLE, 
	label TEXT, 
	doubt DOUBLE, 
	reason TEXT NOT NULL, 
	CONSTRAINT pk_grades PRIMARY KEY (run_id, entry_id, protocol), 
	CONSTRAINT ck_grades_label CHECK (label IN ('correct', 'contradictory', 'incorrect')), 
	CONSTRAINT ck_grades_protocol CHECK (protocol IN ('unseen', 'train', 'marked-20', 'marked-80', 'taught')), 
	CONSTRAINT ck_grades_doubt CHECK (doubt BETWEEN 0 AND 1), 
	CONSTRAINT ck_grades_points CHECK (points >= 0), 
	CONSTRAINT fk_grades_entry_id FOREIGN KEY(entry_id) REFERENCES entries (id) ON DELETE CASCADE, 
	CONSTRAINT fk_grades_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "grades" VALUES(1,1,'unseen',2.0,'correct',NULL,'');
INSERT INTO "grades" VALUES(1,3,'unseen',0.0,'incorrect',NULL,'');
INSERT INTO "grades" VALUES(1,2,'unseen',0.0,'incorrect',NULL,'');
INSERT INTO "grades" VALUES(1,4,'unseen',0.0,'incorrect',NULL,'');
CREATE TABLE human_gaps (
	entry_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	gap TEXT NOT NULL, 
	CONSTRAINT pk_human_gaps PRIMARY KEY (entry_id, position), 
	CONSTRAINT fk_human_gaps_entry_id FOREIGN KEY(entry_id) REFERENCES entries (id) ON DELETE CASCADE
);
CREATE TABLE human_labels (
	entry_id INTEGER NOT NULL, 
	label TEXT NOT NULL, 
	CONSTRAINT pk_human_labels PRIMARY KEY (entry_id), 
	CONSTRAINT ck_human_labels_label CHECK (label IN ('correct', 'contradictory', 'incorrect')), 
	CONSTRAINT fk_human_labels_entry_id FOREIGN KEY(entry_id) REFERENCES entries (id) ON DELETE CASCADE
);
CREATE TABLE human_marks (
	entry_id INTEGER NOT NULL, 
	rater TEXT NOT NULL, 
	points DOUBLE NOT NULL, 
	CONSTRAINT pk_human_marks PRIMARY KEY (entry_id, rater), 
	CONSTRAINT ck_human_marks_points CHECK (points >= 0), 
	CONSTRAINT fk_human_marks_entry_id FOREIGN KEY(entry_id) REFERENCES entries (id) ON DELETE CASCADE
);
INSERT INTO "human_marks" VALUES(1,'a',2.0);
INSERT INTO "human_marks" VALUES(2,'a',4.0);
INSERT INTO "human_marks" VALUES(3,'a',0.0);
INSERT INTO "human_marks" VALUES(4,'a',0.5);
CREATE TABLE kept_pairs (
	run_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	entry_id INTEGER NOT NULL, 
	reference_node TEXT NOT NULL, 
	answer_node TEXT NOT NULL, 
	filter TEXT NOT NULL, 
	CONSTRAINT pk_kept_pairs PRIMARY KEY (run_id, position, entry_id), 
	CONSTRAINT ck_kept_pairs_filter CHECK (filter IN ('threshold', 'exact', 'best')), 
	CONSTRAINT fk_kept_pairs_entry_id FOREIGN KEY(entry_id) REFERENCES entries (id) ON DELETE CASCADE, 
	CONSTRAINT fk_kept_pairs_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE key_points (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	reference INTEGER NOT NULL, 
	point INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	claim TEXT NOT NULL, 
	weight DOUBLE NOT NULL, 
	needed INTEGER, 
	span_start INTEGER, 
	span_end INTEGER, 
	CONSTRAINT pk_key_points PRIMARY KEY (analysis_id, position), 
	CONSTRAINT ck_key_points_weight CHECK (weight >= 0), 
	CONSTRAINT fk_key_points_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE label_cells (
	run_id INTEGER NOT NULL, 
	split TEXT NOT NULL, 
	subset TEXT NOT NULL, 
	human_label TEXT NOT NULL, 
	label TEXT NOT NULL, 
	n INTEGER NOT NULL, 
	CONSTRAINT pk_label_cells PRIMARY KEY (run_id, split, subset, human_label, label), 
	CONSTRAINT fk_label_cells_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE label_scores (
	run_id INTEGER NOT NULL, 
	split TEXT NOT NULL, 
	subset TEXT NOT NULL, 
	n INTEGER NOT NULL, 
	macro_f1 DOUBLE NOT NULL, 
	weighted_f1 DOUBLE NOT NULL, 
	accuracy DOUBLE NOT NULL, 
	two_way_macro_f1 DOUBLE NOT NULL, 
	macro_f1_low DOUBLE, 
	macro_f1_high DOUBLE, 
	CONSTRAINT pk_label_scores PRIMARY KEY (run_id, split, subset), 
	CONSTRAINT fk_label_scores_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE node_pairs (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	reference_node TEXT NOT NULL, 
	answer_node TEXT NOT NULL, 
	initial DOUBLE NOT NULL, 
	converged DOUBLE NOT NULL, 
	final DOUBLE NOT NULL, 
	CONSTRAINT pk_node_pairs PRIMARY KEY (analysis_id, position), 
	CONSTRAINT ck_node_pairs_converged CHECK (converged >= 0), 
	CONSTRAINT ck_node_pairs_final CHECK (final BETWEEN 0 AND 1), 
	CONSTRAINT ck_node_pairs_initial CHECK (initial BETWEEN 0 AND 1), 
	CONSTRAINT fk_node_pairs_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE node_scores (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	token INTEGER NOT NULL, 
	word TEXT NOT NULL, 
	total_out_dep DOUBLE, 
	total_in_dep DOUBLE, 
	total_context_relevance DOUBLE NOT NULL, 
	avg_out_dep DOUBLE, 
	avg_in_dep DOUBLE, 
	avg_context_relevance DOUBLE NOT NULL, 
	effective_score DOUBLE NOT NULL, 
	CONSTRAINT pk_node_scores PRIMARY KEY (analysis_id, position), 
	CONSTRAINT fk_node_scores_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE parses (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	doc BLOB NOT NULL, 
	CONSTRAINT pk_parses PRIMARY KEY (analysis_id, position), 
	CONSTRAINT fk_parses_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE predicate_clusters (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	predicate TEXT NOT NULL, 
	cluster INTEGER NOT NULL, 
	distance DOUBLE NOT NULL, 
	CONSTRAINT pk_predicate_clusters PRIMARY KEY (analysis_id, position), 
	CONSTRAINT fk_predicate_clusters_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE profiles (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	reference INTEGER NOT NULL, 
	terms TEXT NOT NULL, 
	relevance DOUBLE NOT NULL, 
	wrong_claim DOUBLE NOT NULL, 
	oddity TEXT, 
	CONSTRAINT pk_profiles PRIMARY KEY (analysis_id, position), 
	CONSTRAINT ck_profiles_relevance CHECK (relevance BETWEEN 0 AND 1), 
	CONSTRAINT ck_profiles_wrong_claim CHECK (wrong_claim BETWEEN 0 AND 1), 
	CONSTRAINT fk_profiles_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE questions (
	id INTEGER NOT NULL, 
	dataset_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_questions PRIMARY KEY (id), 
	CONSTRAINT fk_questions_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE, 
	CONSTRAINT uq_questions_dataset_id_name UNIQUE (dataset_id, name)
);
INSERT INTO "questions" VALUES(1,1,'Q1');
INSERT INTO "questions" VALUES(2,1,'Q2');
CREATE TABLE reference_answers (
	reference_set_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	quality TEXT, 
	CONSTRAINT pk_reference_answers PRIMARY KEY (reference_set_id, position), 
	CONSTRAINT fk_reference_answers_reference_set_id FOREIGN KEY(reference_set_id) REFERENCES reference_sets (id) ON DELETE CASCADE
);
INSERT INTO "reference_answers" VALUES(1,0,'The heart pumps blood.',NULL);
INSERT INTO "reference_answers" VALUES(2,0,'nitrogen; oxygen; argon',NULL);
CREATE TABLE reference_sets (
	id INTEGER NOT NULL, 
	question_id INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	question TEXT NOT NULL, 
	family TEXT NOT NULL, 
	assignment TEXT, 
	standard BOOLEAN, 
	max_points DOUBLE NOT NULL, 
	needed INTEGER, 
	CONSTRAINT pk_reference_sets PRIMARY KEY (id), 
	CONSTRAINT ck_reference_sets_max_points CHECK (max_points > 0), 
	CONSTRAINT ck_reference_sets_needed CHECK (needed >= 1), 
	CONSTRAINT fk_reference_sets_question_id FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE, 
	CONSTRAINT uq_reference_sets_question_id_digest UNIQUE (question_id, digest)
);
INSERT INTO "reference_sets" VALUES(1,1,'93f11a49607c5e60ec7de91993d2d169','What does the heart do?','file/28a93000923a',NULL,NULL,2.0,NULL);
INSERT INTO "reference_sets" VALUES(2,2,'e77100d194f12cf4ae354b36ee54d77a','Name two gases in air.','file/101c2f4481c2',NULL,NULL,4.0,2);
CREATE TABLE rejected_rows (
	version_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	place TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	content TEXT NOT NULL, 
	student TEXT, 
	CONSTRAINT pk_rejected_rows PRIMARY KEY (version_id, position), 
	CONSTRAINT fk_rejected_rows_version_id FOREIGN KEY(version_id) REFERENCES dataset_versions (id) ON DELETE CASCADE
);
INSERT INTO "rejected_rows" VALUES(1,0,'quiz.csv, row 6','teacher_mark is "many"; write a number','Über-tired.','s3');
CREATE TABLE run_analyses (
	run_id INTEGER NOT NULL, 
	entry_id INTEGER NOT NULL, 
	role TEXT NOT NULL, 
	analysis_id INTEGER NOT NULL, 
	CONSTRAINT pk_run_analyses PRIMARY KEY (run_id, entry_id, role), 
	CONSTRAINT fk_run_analyses_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE, 
	CONSTRAINT fk_run_analyses_entry_id FOREIGN KEY(entry_id) REFERENCES entries (id) ON DELETE CASCADE, 
	CONSTRAINT fk_run_analyses_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE run_steps (
	run_id INTEGER NOT NULL, 
	step TEXT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	CONSTRAINT pk_run_steps PRIMARY KEY (run_id, step), 
	CONSTRAINT fk_run_steps_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_steps" VALUES(1,'grade',2.64039099999990867218e-03);
INSERT INTO "run_steps" VALUES(1,'evaluate',0.633104655000011);
CREATE TABLE "runs" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	version_id INTEGER NOT NULL, 
	system TEXT NOT NULL, 
	settings TEXT NOT NULL, 
	signature TEXT NOT NULL, 
	status TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	recipe TEXT, 
	CONSTRAINT uq_runs_version_id_signature UNIQUE (version_id, signature), 
	CONSTRAINT fk_runs_version_id FOREIGN KEY(version_id) REFERENCES dataset_versions (id) ON DELETE CASCADE, 
	CONSTRAINT ck_runs_status CHECK (status IN ('started', 'finished'))
);
INSERT INTO "runs" VALUES(1,1,'word-overlap','{}','2308ba8a6d538f19','finished','2027-01-08 14:18:18.740457','2027-01-08 14:18:19.381784','84a8978780d4546b3048fa04e237621d');
CREATE TABLE sources (
	id INTEGER NOT NULL, 
	location TEXT NOT NULL, 
	place TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	options TEXT NOT NULL, 
	CONSTRAINT pk_sources PRIMARY KEY (id), 
	CONSTRAINT ck_sources_kind CHECK (kind IN ('public', 'file', 'folder', 'url')), 
	CONSTRAINT uq_sources_location UNIQUE (location)
);
CREATE TABLE students (
	id INTEGER NOT NULL, 
	dataset_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	name TEXT, 
	email TEXT, 
	platform_id TEXT, 
	section TEXT, 
	CONSTRAINT pk_students PRIMARY KEY (id), 
	CONSTRAINT fk_students_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE, 
	CONSTRAINT uq_students_dataset_id_key UNIQUE (dataset_id, "key")
);
INSERT INTO "students" VALUES(1,1,'s1','Ada',NULL,NULL,NULL);
INSERT INTO "students" VALUES(2,1,'s2','Bo',NULL,NULL,NULL);
CREATE TABLE teacher_marks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	revision_id INTEGER NOT NULL, 
	points DOUBLE, 
	max_points DOUBLE NOT NULL, 
	suggested_points DOUBLE, 
	comment TEXT NOT NULL, 
	missing_points TEXT, 
	source TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT ck_teacher_marks_source CHECK (source IN ('export', 'sheet', 'web')), 
	CONSTRAINT ck_teacher_marks_points CHECK (points >= 0), 
	CONSTRAINT fk_teacher_marks_revision_id FOREIGN KEY(revision_id) REFERENCES answer_revisions (id) ON DELETE CASCADE
);
INSERT INTO "teacher_marks" VALUES(1,1,2.0,2.0,NULL,'',NULL,'export','2027-01-08 14:18:18.715273');
CREATE TABLE token_types (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	token INTEGER NOT NULL, 
	word TEXT NOT NULL, 
	token_type TEXT NOT NULL, 
	aligned_word TEXT, 
	word_relation TEXT, 
	CONSTRAINT pk_token_types PRIMARY KEY (analysis_id, position), 
	CONSTRAINT ck_token_types_token_type CHECK (token_type IN ('SW', 'Q', 'A', 'QA', 'OT')), 
	CONSTRAINT fk_token_types_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE triples (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	subject TEXT NOT NULL, 
	predicate TEXT, 
	object TEXT, 
	subject_start INTEGER, 
	subject_end INTEGER, 
	predicate_start INTEGER, 
	predicate_end INTEGER, 
	object_start INTEGER, 
	object_end INTEGER, 
	CONSTRAINT pk_triples PRIMARY KEY (analysis_id, position), 
	CONSTRAINT fk_triples_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE TABLE verdicts (
	run_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	entry_id INTEGER NOT NULL, 
	point INTEGER NOT NULL, 
	verdict TEXT NOT NULL, 
	probability DOUBLE NOT NULL, 
	evidence_start INTEGER, 
	evidence_end INTEGER, 
	CONSTRAINT pk_verdicts PRIMARY KEY (run_id, position, entry_id), 
	CONSTRAINT ck_verdicts_verdict CHECK (verdict IN ('covered', 'missing', 'contradicted')), 
	CONSTRAINT ck_verdicts_probability CHECK (probability BETWEEN 0 AND 1), 
	CONSTRAINT fk_verdicts_entry_id FOREIGN KEY(entry_id) REFERENCES entries (id) ON DELETE CASCADE, 
	CONSTRAINT fk_verdicts_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE vettings (
	id INTEGER NOT NULL, 
	annotation_id INTEGER NOT NULL, 
	vetter TEXT NOT NULL, 
	agrees BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_vettings PRIMARY KEY (id), 
	CONSTRAINT fk_vettings_annotation_id FOREIGN KEY(annotation_id) REFERENCES annotations (id) ON DELETE CASCADE
);
INSERT INTO "vettings" VALUES(1,1,'second',1,'2027-01-08 14:18:19.409151');
CREATE TABLE words (
	analysis_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	token INTEGER NOT NULL, 
	word TEXT NOT NULL, 
	lemma TEXT NOT NULL, 
	stop BOOLEAN NOT NULL, 
	negated BOOLEAN NOT NULL, 
	CONSTRAINT pk_words PRIMARY KEY (analysis_id, position), 
	CONSTRAINT fk_words_analysis_id FOREIGN KEY(analysis_id) REFERENCES analyses (id) ON DELETE CASCADE
);
CREATE INDEX ix_answers_student_id ON answers (student_id);
CREATE INDEX ix_annotations_revision_id ON annotations (revision_id);
CREATE INDEX ix_entries_reference_set_id ON entries (reference_set_id);
CREATE INDEX ix_teacher_marks_revision_id ON teacher_marks (revision_id);
CREATE INDEX ix_gaps_entry_id ON gaps (entry_id);
CREATE INDEX ix_grades_entry_id ON grades (entry_id);
CREATE INDEX ix_kept_pairs_entry_id ON kept_pairs (entry_id);
CREATE INDEX ix_run_analyses_analysis_id ON run_analyses (analysis_id);
CREATE INDEX ix_run_analyses_entry_id ON run_analyses (entry_id);
CREATE INDEX ix_verdicts_entry_id ON verdicts (entry_id);
CREATE INDEX ix_vettings_annotation_id ON vettings (annotation_id);
CREATE INDEX ix_feeds_dataset_id ON feeds (dataset_id);
CREATE INDEX ix_entries_revision_id_version_id ON entries (revision_id, version_id);
CREATE VIEW gap_metrics AS SELECT latest.run_id, latest.dataset, latest.system, gap_scores.subset, gap_scores.n, gap_scores.precision, gap_scores.recall, gap_scores.f1, gap_scores.balanced_accuracy, gap_scores.f1_low, gap_scores.f1_high, gap_scores.balanced_accuracy_low, gap_scores.balanced_accuracy_high 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN gap_scores ON gap_scores.run_id = latest.run_id;
CREATE VIEW grade_metrics AS SELECT latest.run_id, latest.dataset, latest.system, grade_scores.protocol, grade_scores.subset, grade_scores.rater, grade_scores.n, grade_scores.pearson, grade_scores.rmse, grade_scores.qwk, grade_scores.exact_agreement, grade_scores.adjacent_agreement, grade_scores.smd, grade_scores.prmse, grade_scores.pearson_low, grade_scores.pearson_high, grade_scores.rmse_low, grade_scores.rmse_high, grade_scores.qwk_low, grade_scores.qwk_high 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN grade_scores ON grade_scores.run_id = latest.run_id 
WHERE (grade_scores.protocol NOT LIKE 'rater:' || '%');
CREATE VIEW label_metrics AS SELECT latest.run_id, latest.dataset, latest.system, label_scores.split, label_scores.subset, label_scores.n, label_scores.macro_f1, label_scores.weighted_f1, label_scores.accuracy, label_scores.two_way_macro_f1, label_scores.macro_f1_low, label_scores.macro_f1_high 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN label_scores ON label_scores.run_id = latest.run_id;
CREATE VIEW rater_metrics AS SELECT latest.run_id, latest.dataset, grade_scores.protocol, grade_scores.subset, grade_scores.rater, grade_scores.n, grade_scores.pearson, grade_scores.rmse, grade_scores.qwk, grade_scores.exact_agreement, grade_scores.adjacent_agreement, grade_scores.smd, grade_scores.prmse, grade_scores.pearson_low, grade_scores.pearson_high, grade_scores.rmse_low, grade_scores.rmse_high, grade_scores.qwk_low, grade_scores.qwk_high 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN grade_scores ON grade_scores.run_id = latest.run_id 
WHERE (grade_scores.protocol LIKE 'rater:' || '%') AND latest.run_id IN (SELECT max(latest.run_id) AS max_1 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN grade_scores ON grade_scores.run_id = latest.run_id GROUP BY latest.dataset);
CREATE VIEW grade_confusion AS SELECT latest.run_id, latest.dataset, latest.system, grade_cells.protocol, grade_cells.subset, grade_cells.rater, grade_cells.human_points, grade_cells.points, grade_cells.n 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN grade_cells ON grade_cells.run_id = latest.run_id;
CREATE VIEW label_confusion AS SELECT latest.run_id, latest.dataset, latest.system, label_cells.split, label_cells.subset, label_cells.human_label, label_cells.label, label_cells.n 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN label_cells ON label_cells.run_id = latest.run_id;
CREATE VIEW gap_predictions AS SELECT latest.run_id, latest.dataset, latest.system, answers.name AS answer_id, gaps.position, gaps.gap, gaps.span_start, gaps.span_end, gaps.gap_case 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN gaps ON gaps.run_id = latest.run_id JOIN entries ON entries.id = gaps.entry_id JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id 
WHERE entries.split IS NULL OR entries.split != 'train';
CREATE VIEW grade_predictions AS SELECT latest.run_id, latest.dataset, latest.system, answers.name AS answer_id, grades.protocol, grades.points, grades.doubt, grades.reason 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN grades ON grades.run_id = latest.run_id JOIN entries ON entries.id = grades.entry_id JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id 
WHERE (entries.split IS NULL OR entries.split != 'train') AND grades.points IS NOT NULL AND grades.protocol != 'taught';
CREATE VIEW label_predictions AS SELECT latest.run_id, latest.dataset, latest.system, answers.name AS answer_id, coalesce(entries.split, 'unseen-questions') AS split, grades.label 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN grades ON grades.run_id = latest.run_id JOIN entries ON entries.id = grades.entry_id JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id 
WHERE (entries.split IS NULL OR entries.split != 'train') AND grades.label IS NOT NULL AND grades.protocol IN ('unseen', 'train');
CREATE VIEW answer_texts AS SELECT datasets.name AS dataset, answers.name AS answer_id, questions.name AS question_id, students."key" AS student, reference_sets.question, reference_sets.assignment, reference_sets.standard, reference_sets.max_points, reference_answers.text AS reference, answer_revisions.text AS answer, entries.split 
FROM entries JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN datasets ON datasets.id = answers.dataset_id JOIN reference_sets ON reference_sets.id = entries.reference_set_id JOIN questions ON questions.id = reference_sets.question_id JOIN reference_answers ON reference_answers.reference_set_id = reference_sets.id LEFT OUTER JOIN students ON students.id = answers.student_id 
WHERE entries.version_id IN (SELECT max(dataset_versions.id) AS max_1 
FROM dataset_versions GROUP BY dataset_versions.dataset_id) AND reference_answers.position = 0;
CREATE VIEW gold_marks AS SELECT datasets.name AS dataset, answers.name AS answer_id, human_marks.rater, human_marks.points 
FROM entries JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN datasets ON datasets.id = answers.dataset_id JOIN human_marks ON human_marks.entry_id = entries.id 
WHERE entries.version_id IN (SELECT max(dataset_versions.id) AS max_1 
FROM dataset_versions GROUP BY dataset_versions.dataset_id);
CREATE VIEW gold_labels AS SELECT datasets.name AS dataset, answers.name AS answer_id, human_labels.label 
FROM entries JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN datasets ON datasets.id = answers.dataset_id JOIN human_labels ON human_labels.entry_id = entries.id 
WHERE entries.version_id IN (SELECT max(dataset_versions.id) AS max_1 
FROM dataset_versions GROUP BY dataset_versions.dataset_id);
CREATE VIEW gold_gaps AS SELECT datasets.name AS dataset, answers.name AS answer_id, human_gaps.position, human_gaps.gap 
FROM entries JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN datasets ON datasets.id = answers.dataset_id JOIN human_gaps ON human_gaps.entry_id = entries.id 
WHERE entries.version_id IN (SELECT max(dataset_versions.id) AS max_1 
FROM dataset_versions GROUP BY dataset_versions.dataset_id);
CREATE VIEW answer_triples AS SELECT latest.run_id, latest.dataset, latest.system, answers.name AS answer_id, run_analyses.role, triples.position, triples.subject, triples.predicate, triples.object, triples.subject_start, triples.subject_end, triples.predicate_start, triples.predicate_end, triples.object_start, triples.object_end 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN run_analyses ON run_analyses.run_id = latest.run_id JOIN entries ON entries.id = run_analyses.entry_id JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN triples ON triples.analysis_id = run_analyses.analysis_id;
CREATE VIEW answer_node_pairs AS SELECT latest.run_id, latest.dataset, latest.system, answers.name AS answer_id, run_analyses.role, node_pairs.position, node_pairs.reference_node, node_pairs.answer_node, node_pairs.initial, node_pairs.converged, node_pairs.final, kept_pairs.filter 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN run_analyses ON run_analyses.run_id = latest.run_id JOIN entries ON entries.id = run_analyses.entry_id JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN node_pairs ON node_pairs.analysis_id = run_analyses.analysis_id LEFT OUTER JOIN kept_pairs ON kept_pairs.run_id = run_analyses.run_id AND kept_pairs.entry_id = run_analyses.entry_id AND kept_pairs.reference_node = node_pairs.reference_node AND kept_pairs.answer_node = node_pairs.answer_node;
CREATE VIEW answer_token_types AS SELECT latest.run_id, latest.dataset, latest.system, answers.name AS answer_id, run_analyses.role, token_types.position, token_types.token, token_types.word, token_types.token_type, token_types.aligned_word, token_types.word_relation 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN run_analyses ON run_analyses.run_id = latest.run_id JOIN entries ON entries.id = run_analyses.entry_id JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN token_types ON token_types.analysis_id = run_analyses.analysis_id;
CREATE VIEW answer_arc_scores AS SELECT latest.run_id, latest.dataset, latest.system, answers.name AS answer_id, run_analyses.role, arc_scores.position, arc_scores.relation, arc_scores.governor, arc_scores.dependent, arc_scores.arc_type, arc_scores.criterion, arc_scores.matched_arcs, arc_scores.association, arc_scores.governor_relevance, arc_scores.dependent_relevance 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN run_analyses ON run_analyses.run_id = latest.run_id JOIN entries ON entries.id = run_analyses.entry_id JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN arc_scores ON arc_scores.analysis_id = run_analyses.analysis_id;
CREATE VIEW answer_node_scores AS SELECT latest.run_id, latest.dataset, latest.system, answers.name AS answer_id, run_analyses.role, node_scores.position, node_scores.token, node_scores.word, node_scores.total_out_dep, node_scores.total_in_dep, node_scores.total_context_relevance, node_scores.avg_out_dep, node_scores.avg_in_dep, node_scores.avg_context_relevance, node_scores.effective_score 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN run_analyses ON run_analyses.run_id = latest.run_id JOIN entries ON entries.id = run_analyses.entry_id JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN node_scores ON node_scores.analysis_id = run_analyses.analysis_id;
CREATE VIEW answer_evidence AS SELECT latest.run_id, latest.dataset, latest.system, answers.name AS answer_id, run_analyses.role, evidence.position, evidence.point, evidence.entailment, evidence.contradiction, evidence.word_coverage, evidence.sense_coverage, evidence.arc_coverage, evidence.vector_similarity, evidence.negation_differs, evidence.opposed, evidence.other_number, evidence.evidence_start, evidence.evidence_end, evidence.span_start, evidence.span_end 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN run_analyses ON run_analyses.run_id = latest.run_id JOIN entries ON entries.id = run_analyses.entry_id JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN evidence ON evidence.analysis_id = run_analyses.analysis_id;
CREATE VIEW answer_verdicts AS SELECT latest.run_id, latest.dataset, latest.system, answers.name AS answer_id, verdicts.position, verdicts.point, verdicts.verdict, verdicts.probability, verdicts.evidence_start, verdicts.evidence_end, key_points.text, key_points.weight 
FROM (SELECT ranked.run_id AS run_id, ranked.dataset AS dataset, ranked.system AS system 
FROM (SELECT runs.id AS run_id, datasets.name AS dataset, runs.system AS system, row_number() OVER (PARTITION BY datasets.id, runs.system ORDER BY runs.version_id DESC, runs.id DESC) AS age 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id 
WHERE runs.status = 'finished' AND runs.settings = '{}') AS ranked 
WHERE ranked.age = 1) AS latest JOIN verdicts ON verdicts.run_id = latest.run_id JOIN entries ON entries.id = verdicts.entry_id JOIN answer_revisions ON answer_revisions.id = entries.revision_id JOIN answers ON answers.id = answer_revisions.answer_id JOIN run_analyses ON run_analyses.run_id = verdicts.run_id AND run_analyses.entry_id = verdicts.entry_id JOIN key_points ON key_points.analysis_id = run_analyses.analysis_id 
WHERE key_points.point = verdicts.point;
CREATE VIEW run_list AS SELECT runs.id AS run_id, datasets.name AS dataset, runs.system, dataset_versions.number AS version, runs.settings, runs.status, runs.signature, runs.started_at, runs.finished_at 
FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id JOIN datasets ON datasets.id = dataset_versions.dataset_id;
CREATE VIEW source_status AS SELECT sources.place AS source, sources.kind, feeds.item, datasets.name AS dataset, (SELECT max(dataset_versions.number) AS max_1 
FROM dataset_versions 
WHERE dataset_versions.dataset_id = feeds.dataset_id) AS version, CASE WHEN (feeds.problem IS NOT NULL) THEN 'failed' WHEN (feeds.refreshed_at IS NOT NULL) THEN 'ok' ELSE 'waiting' END AS status, feeds.problem, feeds.checked_at, feeds.refreshed_at 
FROM sources LEFT OUTER JOIN feeds ON sources.id = feeds.source_id LEFT OUTER JOIN datasets ON datasets.id = feeds.dataset_id;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
INSERT INTO "sqlite_sequence" VALUES('teacher_marks',1);
COMMIT;
