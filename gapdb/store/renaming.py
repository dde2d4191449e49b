"""Renames a quiz's questions and students in every version, so that their answers and marks follow."""

from collections.abc import Mapping

from sqlalchemy import Connection, select, update

from gapdb.models.corpus import Answer, DatasetVersion, Question, Rejection, Student


def rename_questions(connection: Connection, dataset_id: int, new_names: Mapping[str, str]) -> None:
    """Apply `new_names`, which maps current to new names. Another question that has a new name gets a suffix."""
    question_ids = dict(connection.execute(select(Question.name, Question.id).filter_by(dataset_id=dataset_id)).all())
    displaced_names = {
        name: f"{name} (earlier {question_ids[name]})" for name in new_names.values() if name in question_ids
    }
    final_names = {question_ids[name]: new_name for name, new_name in (displaced_names | dict(new_names)).items()}
    temporary_names = {question_id: f"\n{question_id}" for question_id in final_names}
    student_key = select(Student.key).where(Student.id == Answer.student_id).scalar_subquery()
    # Two questions may swap names, which the unique constraints allow only through temporary names.
    for names in (temporary_names, final_names):
        for question_id, name in names.items():
            connection.execute(update(Question).filter_by(id=question_id).values(name=name))
            connection.execute(update(Answer).filter_by(question_id=question_id).values(name=student_key + f"/{name}"))


def rename_students(connection: Connection, dataset_id: int, new_keys: Mapping[str, str]) -> None:
    """Apply `new_keys`, which maps current to new keys. Another student who has a new key gets a suffix."""
    student_ids = dict(connection.execute(select(Student.key, Student.id).filter_by(dataset_id=dataset_id)).all())
    displaced_keys = {key: f"{key} ({student_ids[key]})" for key in new_keys.values() if key in student_ids}
    question_name = select(Question.name).where(Question.id == Answer.question_id).scalar_subquery()
    version_ids = select(DatasetVersion.id).filter_by(dataset_id=dataset_id)
    for key, new_key in (*displaced_keys.items(), *new_keys.items()):
        student_id = student_ids[key]
        connection.execute(update(Student).filter_by(id=student_id).values(key=new_key))
        answers = update(Answer).where(Answer.student_id == student_id, Answer.name == f"{key}/" + question_name)
        connection.execute(answers.values(name=f"{new_key}/" + question_name))
        rejections = update(Rejection).where(Rejection.version_id.in_(version_ids), Rejection.student == key)
        connection.execute(rejections.values(student=new_key))
