"""Where the public files come from, and how they reach the data directory."""

import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from gapdb.domain.errors import DependencyError
from gapdb.util.console import pluralize, show_progress
from gapdb.util.paths import get_cache_directory

logger = logging.getLogger(__name__)

_GITHUB = "https://raw.githubusercontent.com"
_SAHU = (
    f"{_GITHUB}/sahuarchana7/Code-and-Dataset-for-Directed-Graph-Alignment-Approach-for-Student-Answers"
    "/404260128517e7e48fb3a7639c0ddf386e15d508/Dataset"
)
ORIGINS = {
    "gaps": f"{_GITHUB}/sahuarchana7/gaps-answers-dataset/64ba83013f216642ea4e742454a8d5aacfbd6521",
    "gaps-ablation": f"{_SAHU}/{quote('Ablation Study')}",
    "gaps-predictions": f"{_SAHU}/{quote('Shortcomings of IE tool')}",
    "gaps-vetting": f"{_SAHU}/{quote('Vetting-based Strategy')}",
    "word2vec-corpus": f"{_SAHU}/{quote('Proposed Approach for Identification of Gaps in Student Answer')}",
    "mohler": (
        f"{_GITHUB}/dbbrandt/short_answer_granding_capstone_project"
        "/c240cee64509b35009c0da789675e66f049fe2d8/data/source_data"
    ),
    "semeval": f"{_GITHUB}/myrosia/semeval-2013-task7/5157c69f914e8c581045c03e98f96398d40a91b8",
    "saf": f"{_GITHUB}/SebOchs/SAF/09949e912d266777a752ac7d51cfcddb4b3f6978",
    "sprag": f"{_GITHUB}/sridevibonthu/SPRAG/18417d62606913246b264a3ae53563a9e9819f76",
    "operating-systems": f"{_GITHUB}/wenjing1170/llm_grader/d48b8210102763159a60ef70e3f32b1f27c4baa6",
    "stita": f"{_GITHUB}/edgresearch/dataset-automaticgrading-2022/ddfbdc4033594792e29e9e0eabbe23e495d5189e",
    "ar-asag": f"{_GITHUB}/leilaouahrani/AR-ASAG-Dataset/d9456f694656f9a6730fda14bbfbc4769cdbbdb5",
}
"""The pinned origin of each top-level directory of the data directory."""
RETRY_COUNT = 3
MAX_LISTED_FILES = 5


@cache
def load_checksums() -> dict[str, str]:
    """Return the SHA-256 of each file, by its path in the data directory."""
    lines = files(__package__).joinpath("sha256.txt").read_text().splitlines()
    return {name: sha256 for sha256, name in (line.split(maxsplit=1) for line in lines)}


def ensure_dataset_files(prefixes: Sequence[str], data_directory: Path | None) -> tuple[Path, list[Path]]:
    """Return the data directory and its files that start with one of `prefixes`. Downloads go to the cache only."""
    names = [name for name in load_checksums() if name.startswith(tuple(prefixes))]
    explicit_directory = data_directory or os.environ.get("GAPDB_DATA")
    directory = Path(explicit_directory) if explicit_directory else get_cache_directory("data")
    if missing_names := [name for name in names if not (directory / name).is_file()]:
        if explicit_directory:
            raise _build_missing_files_error(
                f"the data directory lacks {pluralize(len(missing_names), 'file')}", missing_names, directory
            )
        _download_files(missing_names, directory)
    return directory, [directory / name for name in names]


def _build_url(name: str) -> str:
    origin, _, relative_path = name.partition("/")
    return f"{ORIGINS[origin]}/{quote(relative_path)}"


def _download_files(names: list[str], directory: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    for parent in {(directory / name).parent for name in names}:
        parent.mkdir(parents=True, exist_ok=True)  # pooch's own check races between threads
    urls = {name: _build_url(name) for name in names}
    downloader = pooch.create(directory, "", registry=load_checksums(), urls=urls, retry_if_failed=RETRY_COUNT)
    logger.info("Downloading %s (once) into %s", pluralize(len(names), "file"), directory)
    try:
        with show_progress("Downloading", len(names)) as advance, ThreadPoolExecutor(8) as pool:
            for _ in pool.map(downloader.fetch, names):
                advance(1)
    except (OSError, ValueError) as error:
        cause = "a file is not the pinned one" if isinstance(error, ValueError) else "the origin cannot be reached"
        missing_names = [name for name in names if not (directory / name).is_file()]
        raise _build_missing_files_error(f"the download failed: {cause}", missing_names, directory) from error


def _build_missing_files_error(cause: str, names: list[str], directory: Path) -> DependencyError:
    lines = [f"  Save {_build_url(name)}\n    as {directory / name}" for name in names[:MAX_LISTED_FILES]]
    if len(names) > MAX_LISTED_FILES:
        lines.append(
            f"  and likewise {len(names) - MAX_LISTED_FILES} more under {directory / os.path.commonpath(names)}"
        )
    return DependencyError("\n".join([f"{cause}.", *lines, "Or name a directory that holds them."]), parameter="data")
