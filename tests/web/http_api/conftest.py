import httpx
import pytest

from gapdb.api.tokens import create_token


@pytest.fixture(scope="module")
def token(db):
    return create_token("tests", db=db)


@pytest.fixture(scope="module")
def client(origin, token):
    """An authenticated client of the module's server."""
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"{origin}/api/v1", headers=headers, timeout=120, trust_env=False) as client:
        yield client
