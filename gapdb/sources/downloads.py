"""Downloads a user's source. No message holds a URL's query, which may be a token."""

import re
from email.message import Message
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from gapdb.domain.errors import DependencyError, ParameterError
from gapdb.sources.limits import check_byte_count

CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS = 10, 60
CHUNK_BYTES = 1 << 20
MAX_FILE_NAME_CHARACTERS = 100


class DownloadError(DependencyError):
    """The message holds neither the URL nor the response's body."""


class TransientDownloadError(DownloadError):
    """A retry may succeed."""


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def redact_url(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise ParameterError("the source's URL has a malformed host") from None
    if "@" in parts.netloc:
        raise ParameterError("a source's URL is stored, so it may hold no password; put the login in ~/.netrc")
    return parts._replace(query="", fragment="").geturl()


def download_source(url: str, output_directory: Path) -> Path:
    """Make one attempt, and return the path of the downloaded file."""
    import requests

    try:
        with requests.get(url, stream=True, timeout=(CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS)) as response:
            if (status := response.status_code) != 200:
                error_class = TransientDownloadError if status >= 500 or status in (408, 429) else DownloadError
                raise error_class(f"the server answered {status}; check the address and login")
            if response.headers.get("Content-Type", "").startswith("text/html"):
                raise DownloadError("the server sent a web page, such as a login form; give the address of the file")
            path = output_directory / _get_file_name(url, response.headers.get("Content-Disposition", ""))
            with path.open("wb") as file:
                for chunk in response.iter_content(CHUNK_BYTES):
                    file.write(chunk)
                    check_byte_count(path, file.tell())
            return path
    except requests.RequestException as error:
        raise TransientDownloadError(
            f"it cannot be downloaded ({type(error).__name__}); check the address and the network"
        ) from None


def _get_file_name(url: str, content_disposition: str) -> str:
    header = Message()
    header["Content-Disposition"] = content_disposition
    name = header.get_filename() or unquote(PurePosixPath(urlsplit(url).path).name)
    return re.sub(r"[^\w.() -]", "_", name).strip(". ")[-MAX_FILE_NAME_CHARACTERS:] or "download"
