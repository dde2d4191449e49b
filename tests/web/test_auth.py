import httpx
import pytest


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return tmp_path_factory.mktemp("auth") / "empty.db"


def test_the_pages_need_the_token_the_host_and_the_origin(address, origin):
    with httpx.Client(base_url=origin, trust_env=False, follow_redirects=True, timeout=60) as client:
        assert [client.get(path).status_code for path in ("/", "/static/app.css", "/?token=wrong")] == [401] * 3
        response = client.get(address)
        assert (response.status_code, str(response.url)) == (200, f"{origin}/")
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        for path in ("/", "/api/v1/health"):
            assert client.get(path, headers={"Host": "elsewhere.example"}).status_code == 400
        form = {"query": "SELECT 1"}
        for headers, status in (({}, 403), ({"Origin": "https://elsewhere.example"}, 403), ({"Origin": origin}, 200)):
            assert client.post("/sql", data=form, headers=headers).status_code == status
        assert client.post("/sql", data={"query": "x" * 5_000_001}, headers={"Origin": origin}).status_code == 413
        assert client.get("/api/v1/quizzes").status_code == 401, "the cookie does not authenticate the API"
