"""These tests only construct settings, so they open no connection."""

import json
from dataclasses import fields
from pathlib import Path

import pytest

from gapdb.domain.errors import ParameterError
from gapdb.domain.settings import Settings, read_settings

REMOTE_URL = "https://models.invalid/v1"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        (" localhost:8080 ", "http://localhost:8080/v1"),
        ("http://127.0.0.1:8080/v1/", "http://127.0.0.1:8080/v1"),
        ("http://[::1]:8080/api/v1/chat/completions", "http://[::1]:8080/api/v1"),
    ],
)
def test_a_loopback_url_is_normalised(url, expected):
    assert Settings(llm_url=url).llm_url == expected


@pytest.mark.parametrize(
    "values",
    [
        {"llm_url": REMOTE_URL},
        {"llm_url": "http://192.0.2.1:8080"},
        {"llm_url": "localhost.invalid"},
        {"llm_url": "127.0.0.1.invalid"},
        {"llm_url": "localhost:8080", "llm_model": "large:120b-cloud"},
    ],
)
def test_a_remote_endpoint_needs_the_opt_in(values):
    with pytest.raises(ParameterError, match="student text would leave the machine") as raised:
        Settings(**values)
    assert raised.value.example == "student_text_leaves_machine=true"
    assert Settings().with_values(values | {"student_text_leaves_machine": "true"}).student_text_leaves_machine


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"llm_url": "http://user:hunter2@localhost/v1"}, "must not hold a user name"),
        ({"llm_url": "http://localhost/v1?key=hunter2"}, "must not hold a user name"),
        ({"llm_url": "ftp://localhost"}, "not a valid address"),
        ({"llm_url": "localhost:hunter2"}, "not a valid address"),
        ({"llm_url": REMOTE_URL, "student_text_leaves_machine": "no"}, "must be true or false"),
        ({"llm_concurrency": 0}, "llm_concurrency must be from 1 to 256"),
        ({"threshold": 2}, "threshold must be from 0 to 1"),
    ],
)
def test_an_invalid_setting_is_refused(values, message):
    with pytest.raises(ParameterError, match=message) as raised:
        Settings(**values)
    assert "hunter2" not in str(raised.value)


def test_a_file_and_its_overrides_are_validated_together():
    Path("settings.toml").write_text(f'llm_url = "{REMOTE_URL}"\nweights = [1, 2]\nseed = 1')
    settings = read_settings(Path("settings.toml"), {"student-text-leaves-machine": "true", "seed": "2"})
    assert (settings.llm_url, settings.seed, settings.parameters) == (REMOTE_URL, 2, {"weights": [1, 2]})


def test_settings_survive_json():
    settings = Settings().with_values({"k": "3", "use-class": "false", "alpha": 0.5})
    overrides = settings.get_overrides(field.name for field in fields(Settings))
    assert overrides == {"k": 3, "use_class": False, "alpha": 0.5}
    assert Settings().with_values(json.loads(json.dumps(overrides))) == settings
