import pytest

from gapdb.sources.datasets.semeval import detect_split


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("constraints.xml", None),
        ("strain/q1.xml", None),
        ("trainees/q1.xml", None),
        ("physics/train-speed.xml", None),
        ("training-course/test/q1.xml", None),
        ("data/test/gear-train.xml", None),
        ("train.xml", "train"),
        ("data/Train/constraints.xml", "train"),
        ("data/training_set/q1.xml", "train"),
        ("training/3way/beetle/FaultFinding.xml", "train"),
        ("test/3way/beetle/test-unseen-answers/train.xml", "unseen-answers"),
        ("data/Unseen_Domains/q1.xml", "unseen-domains"),
    ],
)
def test_the_split_comes_from_whole_words_of_the_path(path, expected):
    assert detect_split(path) == expected
