"""Downloads from a real Moodle. tests/data/moodle-5.0/README.md derives the expected totals."""

import json
import re
from pathlib import Path

import pytest
from factories import KEY, read_csv, write_csv
from quiz_files import (
    FAULTS,
    ICE,
    MOODLE,
    build_marked_quiz,
    get_notes,
    get_texts,
    get_totals,
    read_batch,
    write_key,
    write_moodle_export,
)

from gapdb.domain.errors import InputError, ParameterError
from gapdb.domain.totals import compute_totals, describe_totals
from gapdb.sources.tables import normalize_header

STUDENTS = ["ana.silva", "sam.lee", "sam.lee2", "zoe.muller", "omar.haddad", "pat.obrien"]
MIXED_TOTALS = dict(zip(STUDENTS, [10, 1.54, 5.38, 6.92, 6.15, 3.85], strict=True))
"""(automatic marks + 4 for each essay that equals the model answer) * 10 / 13."""


def write_essay_key():
    return write_key(*read_csv(MOODLE / "b-key.csv")[2:4])


@pytest.mark.parametrize(
    "path", sorted(set(MOODLE.glob("a-*")) - set(MOODLE.glob("a-[gk]*"))), ids=lambda path: path.name
)
def test_every_download_of_the_essay_quiz_has_the_same_answers(path):
    batch, expected = read_batch(path, MOODLE / "a-key.csv"), read_batch(MOODLE / "a-text.csv", MOODLE / "a-key.csv")
    assert [answer.text for answer in batch.answers] == [answer.text for answer in expected.answers]
    assert batch.answers[13].text == "=b*b is larger"
    totals = get_totals(batch, lambda answers: [answer.key.max_points * bool(answer.text) for answer in answers])
    assert totals == dict(zip(STUDENTS, [7, 7, None, 7, 7, 4], strict=True))


def test_all_identifiers_are_kept_apart():
    students = {
        answer.student.name: answer.student for answer in read_batch(MOODLE / "a-ids.csv", MOODLE / "a-key.csv").answers
    }
    assert (students["Ana Silva"].id_number, students["Ana Silva"].username) == ("000101", "ana")
    assert (students["Omar Haddad"].id_number, students["Omar Haddad"].username) == (None, "omar")


@pytest.mark.parametrize("name", ["b-default.csv", "b-text.csv", "b-right.csv", "b-text.xlsx"])
def test_the_mixed_quiz_is_completed_by_the_grades_report(name):
    for key in (write_essay_key(), MOODLE / "b-key.csv"):
        assert get_totals(read_batch(MOODLE / name, key, grades=MOODLE / "b-grades.csv")) == MIXED_TOTALS


def test_a_key_with_every_question_is_scaled_to_the_maximum_grade():
    totals = get_totals(read_batch(MOODLE / "b-text.csv", MOODLE / "b-key.csv"))
    assert [totals[name] for name in ("ana.silva", "omar.haddad", "pat.obrien")] == [10, 6.15, 3.85]


def test_without_the_grades_report_the_essays_give_a_subtotal():
    batch = read_batch(MOODLE / "b-text.csv", write_essay_key())
    totals = compute_totals(build_marked_quiz(batch))
    assert [(total.points, total.max_points, total.is_subtotal) for total in totals[:2]] == [(8, 8, True), (0, 8, True)]
    assert re.search("only subtotals can be given.*Which organ pumps blood.*Grades report", get_notes(batch))
    assert len(batch.unkeyed_questions) == 3


def test_scaled_marks_in_the_grades_report_become_the_teachers_marks():
    rows = read_csv(MOODLE / "b-grades.csv")
    rows[1][9:11], rows[2][9] = ["2.31", "0.00"], "0.38"
    batch = read_batch(MOODLE / "b-text.csv", write_essay_key(), grades=write_csv("grades.csv", rows))
    assert [answer.teacher_mark for answer in batch.answers[:4]] == [3, 0, 0.5, None]
    assert get_totals(batch)["ana.silva"] == 6.15


def test_an_attempt_that_the_grades_report_lacks_has_no_total():
    rows = read_csv(MOODLE / "b-grades.csv")
    batch = read_batch(MOODLE / "b-text.csv", write_essay_key(), grades=write_csv("grades.csv", [rows[0], *rows[2:]]))
    assert get_totals(batch) == MIXED_TOTALS | {"ana.silva": None}
    assert "grades.csv lacks the attempts in rows 2 of" in get_notes(batch)


def test_a_key_that_weights_the_questions_differently_is_reported():
    key = write_key(("Response 2a", "", "a", 1), ("Response 2b", "", "b", 3))
    notes = get_notes(read_batch(MOODLE / "b-default.csv", key, grades=MOODLE / "b-grades.csv"))
    assert '"Response 2a" is worth 3.08 on the platform, but the key\'s max_points makes it worth 1.54' in notes


@pytest.mark.parametrize(
    ("grades", "error", "message"),
    [
        ("a-grades.csv", InputError, "has none of the attempts"),
        ("d-grades.csv", InputError, "has the questions 1, 2, and the Responses report has 1, 2, 3"),
        ("gradebook.csv", ParameterError, "is not a Moodle Grades report"),
        ("c-text.csv", ParameterError, "is not a Moodle Grades report"),
    ],
)
def test_a_wrong_grades_file_is_refused(grades, error, message):
    with pytest.raises(error, match=message):
        read_batch(MOODLE / "c-text.csv", MOODLE / "c-key.csv", grades=MOODLE / grades)


@pytest.mark.parametrize("grades", [None, MOODLE / "c-grades.csv"])
@pytest.mark.parametrize("name", ["c-text.csv", "c-right.csv"])
def test_random_questions_are_matched_by_text(name, grades):
    totals = get_totals(read_batch(MOODLE / name, MOODLE / "c-key.csv", grades=grades))
    assert totals == dict(zip(STUDENTS, [6, 4, 0, 6, 2, 2], strict=True))


def test_random_questions_without_text_are_refused():
    with pytest.raises(InputError, match=r'"question text" ticked.*drawn at random'):
        read_batch(MOODLE / "c-default.csv", MOODLE / "c-key.csv")
    rows = [["Username", "Response 1", "Right answer 1"], ["a", "x", "heart"], ["b", "y", "lungs"]]
    with pytest.raises(InputError, match="question 1 has different right answers"):
        read_batch(write_csv("q.csv", rows), write_key())


@pytest.mark.parametrize("grades", [None, MOODLE / "d-grades.csv"])
@pytest.mark.parametrize(
    "name", ["d-default.csv", "d-text.csv", "d-right.csv", "d-all.csv", "d-all.xlsx", "d-all-default.csv", "d-ids.csv"]
)
def test_the_highest_finished_attempt_counts(name, grades):
    assert get_totals(read_batch(MOODLE / name, MOODLE / "d-key.csv", grades=grades)) == dict.fromkeys(STUDENTS[:3], 4)


@pytest.mark.parametrize(("attempt", "expected"), [("first", [4, 0, 4]), ("last", [0, 4, 4])])
def test_the_first_or_last_attempt_can_be_chosen(attempt, expected):
    totals = get_totals(read_batch(MOODLE / "d-all.csv", MOODLE / "d-key.csv", attempt=attempt))
    assert totals == dict(zip(STUDENTS, expected, strict=False))


def test_a_download_with_one_attempt_per_student_is_reported():
    assert "Show at most one finished attempt" in get_notes(read_batch(MOODLE / "d-best.csv", MOODLE / "d-key.csv"))
    assert "Show at most" not in get_notes(read_batch(MOODLE / "d-text.csv", MOODLE / "d-key.csv"))


def test_a_finished_grade_that_cannot_be_divided_is_kept():
    path = write_moodle_export(4, ("ana", "3.00", (ICE, "cold"), ("Why?", "because")))
    quiz = build_marked_quiz(read_batch(path, write_key(("Q1", ICE, "x", 2), ("Q2", "Why?", "y", 2))))
    totals = compute_totals(quiz)
    assert (totals[0].points, totals[0].is_platform_grade) == (3, True)
    assert "grade already given on the platform is kept for ana Lee" in describe_totals(quiz, totals)[0]


TRANSLATIONS = {
    "German": (
        "Nachname,Vorname,E-Mail-Adresse,Status,Begonnen am,Beendet,Verbrauchte Zeit,Bewertung,Frage,"
        "Antwort,Richtige Antwort",
        "3. Januar",
    ),
    "French": (
        "Nom,Prénom,Adresse de courriel,État,Commencé le,Terminé,Temps utilisé,Note,Question,Réponse,Réponse correcte",
        "3 janvier",
    ),
    "Spanish": (
        "Apellido(s),Nombre,Dirección de correo,Estado,Comenzado el,Finalizado,Tiempo requerido,Calificación,Pregunta,"
        "Respuesta,Respuesta correcta",
        "3 de enero de",
    ),
    "Portuguese": (
        "Sobrenome,Nome,Endereço de email,Estado,Iniciado em,Completo,Tempo utilizado,Avaliar,Questão,Resposta,"
        "Resposta correta",
        "3 janeiro",
    ),
}


def translate_report(name, language):
    """The statuses become a word that no language has: only the completion time shows what is finished."""
    words, date = TRANSLATIONS[language]
    *names, grade, question, response, right_answer = words.split(",")
    header, *rows = read_csv(MOODLE / name)
    prefixes = {"Grade": grade, "Question": question, "Response": response, "Right answer": right_answer, "Q.": "F"}
    for english, translated in prefixes.items():
        header = [cell.replace(english, translated).replace(".00", ",00") for cell in header]
    rows = [[re.sub(r"^(\d)\.(\d\d)$", r"\1,\2", cell).replace("3 January", date) for cell in row] for row in rows]
    return [[*names, *header[7:]], *([*row[:3], row[3] and "xyz", *row[4:]] for row in reversed(rows))]


@pytest.mark.parametrize("language", TRANSLATIONS)
def test_other_languages_are_read_like_english(language):
    rows = translate_report("d-right.csv", language)
    grades = write_csv("grades.csv", translate_report("d-grades.csv", language))
    batch = read_batch(write_csv("q.csv", rows), MOODLE / "d-key.csv", grades=grades, attempt="last")
    assert get_totals(batch) == {"ana.silva": 0, "sam.lee": 4, "sam.lee2": 4}
    assert {answer.student.name for answer in batch.answers} == {"Ana Silva", "Sam Lee"}
    assert "not read" not in get_notes(batch)
    keys = [normalize_header(cell).encode("ascii", "ignore").decode() for cell in rows[0]]
    Path("q.json").write_text(json.dumps([[dict(zip(keys, row, strict=True)) for row in rows[1:]]]))
    assert get_totals(read_batch("q.json", MOODLE / "d-key.csv", attempt="last")) == get_totals(batch)
    with pytest.raises(InputError, match="is Moodle's Grades report"):
        read_batch(grades)


def test_a_student_named_student_is_not_the_header():
    assert len(get_texts(read_batch(FAULTS / "moodle-german.csv", KEY))) == 18
    header, *rows = read_csv(FAULTS / "moodle-german.csv")
    dutch = [
        "Achternaam",
        "Voornaam",
        "Nummer",
        "E-mailadres",
        "Status",
        "Gestart",
        "Beëindigd",
        "Tijd",
        "Cijfer/12,00",
    ]
    path = write_csv("q.csv", [[*dutch, *(f"Vraag {index}" for index in range(len(header) - 9))], *rows])
    with pytest.raises(InputError, match="Moodle report in a language that gapdb does not read"):
        read_batch(path, KEY)


def test_essays_are_not_scaled_to_the_whole_quiz_after_the_other_columns_are_deleted():
    path = write_csv("q.csv", [[*row[:8], *row[9:11]] for row in read_csv(MOODLE / "b-default.csv")])
    batch = read_batch(path, write_essay_key())
    assert (get_totals(batch)["ana.silva"], "only subtotals can be given" in get_notes(batch)) == (8, True)
