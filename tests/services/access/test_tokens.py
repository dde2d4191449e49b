import json
from pathlib import Path

from factories import invoke_cli

from gapdb.services.access.tokens import authenticate_token
from gapdb.store.database import Database


def test_a_token_is_created_listed_and_revoked(db):
    secret = invoke_cli("token", "create", "site").stdout.strip()
    other_secret = invoke_cli("token", "create", "dashboard", "--read-only").stdout.strip()
    listing = invoke_cli("token", "list", "--format", "json").stdout
    assert [(row["name"], row["access"]) for row in json.loads(listing)] == [
        ("site", "read-write"),
        ("dashboard", "read-only"),
    ]
    assert secret not in listing
    assert 'already a token "site"' in invoke_cli("token", "create", "site").stderr
    with Database() as database:
        assert authenticate_token(database, secret).name == "site"
        assert invoke_cli("token", "revoke", "site").exit_code == 0
        assert authenticate_token(database, secret) is None
        assert authenticate_token(database, other_secret).read_only
    assert "the database holds: dashboard" in invoke_cli("token", "revoke", "site").stderr


def test_the_secret_is_not_stored():
    secret = invoke_cli("token", "create", "site").stdout.strip()
    assert len(secret) > 40
    assert all(secret[-20:].encode() not in path.read_bytes() for path in Path().glob("gapdb.db*"))


def test_a_blank_name_is_refused():
    assert "1 to 100 printable characters" in invoke_cli("token", "create", " ").stderr
