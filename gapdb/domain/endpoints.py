"""Validates the URL of a language model server, and whether student text may be sent to it."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from gapdb.domain.errors import ParameterError

EXAMPLE_URL = "http://localhost:8080/v1"
OLLAMA_CLOUD_SUFFIXES = (":cloud", "-cloud")
"""A local Ollama server forwards the requests for models with these tags to its vendor."""


def normalize_endpoint_url(url: str) -> str:
    """Return `url` as a base URL. The scheme defaults to http, and the path to /v1.

    No message repeats `url`, which may hold a password.
    """
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable() or " " in url or "\\" in url:
        raise ParameterError(f"llm_url is not a valid address; expected one such as {EXAMPLE_URL}")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ParameterError(
            "llm_url is stored, so it must not hold a user name, password or query; "
            "put an API key in the environment variable GAPDB_LLM_API_KEY"
        )
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1").geturl()


def is_loopback_url(url: str) -> bool:
    """Only `localhost` and literal addresses count: the DNS record of another name can change."""
    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def check_endpoint_privacy(url: str, model: str | None, is_remote_allowed: bool) -> None:
    """Refuse a `url` or `model` that takes student text off this machine, unless `is_remote_allowed`."""
    if not is_loopback_url(url):
        cause = f"{urlsplit(url).hostname} is not this machine"
    elif model and model.endswith(OLLAMA_CLOUD_SUFFIXES):
        cause = f"the model {model} runs in Ollama's cloud"
    else:
        return
    if not is_remote_allowed:
        raise ParameterError(
            f"{cause}, so student text would leave the machine; nothing was sent",
            parameter="settings",
            example="student_text_leaves_machine=true",
        )
