"""Pretrained models: pinned, verified by checksum, and downloaded into the cache on first use."""

import logging
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from gapdb.domain.errors import DependencyError
from gapdb.util.console import show_progress
from gapdb.util.hashing import hash_file, hash_files
from gapdb.util.paths import get_cache_directory

logger = logging.getLogger(__name__)

PARSER = "en_core_web_md-3.8.0"
PARSER_PACKAGE = "spacy-model-en_core_web_md ==3.8.0"
PARSER_SHA256 = "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c"
PARSER_FILES_DIGEST = "1924a776f4de9c8aba40d4b48e08f2f3"
"""The digest of the unpacked files."""

ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall"
ENTAILMENT_REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
ENTAILMENT_SHA256 = {
    "config.json": "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342",
    "model.safetensors": "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
    "tokenizer_config.json": "f3eecd07c370ef0bf7dd3780d3cd68cf9c8b00c267e21a208ddcd8f82bfec1a6",
}


def ensure_parser_files() -> Path:
    return _ensure_model(PARSER, "GAPDB_SPACY_MODEL", "config.cfg", _download_parser)


def ensure_entailment_files() -> Path:
    return ensure_hub_model(ENTAILMENT, ENTAILMENT_REVISION, ENTAILMENT_SHA256, "GAPDB_ENTAILMENT_MODEL")


def ensure_hub_model(repository: str, revision: str, checksums: Mapping[str, str], variable: str) -> Path:
    """Return the directory with the files in `checksums`: the environment `variable`, or else Hugging Face's."""
    name = f"{repository.split('/')[1]}-{revision[:8]}"
    return _ensure_model(
        name, variable, next(iter(checksums)), partial(_download_hub_model, repository, revision, checksums)
    )


def fetch_models() -> list[Path]:
    """Download the default models. A cached model that fails its checksum is downloaded again."""
    for ensure_files, is_intact in (
        (ensure_parser_files, _is_parser_intact),
        (ensure_entailment_files, partial(_matches_checksums, checksums=ENTAILMENT_SHA256)),
    ):
        if (directory := ensure_files()).parent == get_cache_directory("models") and not is_intact(directory):
            logger.warning("%s is damaged.", directory)
            shutil.rmtree(directory)
    return [ensure_parser_files(), ensure_entailment_files()]


@contextmanager
def translate_load_errors(directory: Path) -> Iterator[Path]:
    try:
        yield directory
    except Exception as error:  # each file has its own reader, with its own exception type
        cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        raise DependencyError(f"the model in {directory} does not load ({cause})", operation="fetch") from error


def _is_parser_intact(directory: Path) -> bool:
    return hash_files(sorted(filter(Path.is_file, directory.rglob("*")), key=Path.as_posix)) == PARSER_FILES_DIGEST


def _matches_checksums(directory: Path, checksums: Mapping[str, str]) -> bool:
    return all(
        (directory / name).is_file() and hash_file(directory / name) == sha256 for name, sha256 in checksums.items()
    )


def _ensure_model(name: str, variable: str, required_file: str, download: Callable[[Path], Path]) -> Path:
    """The directory gets its final name only when it is complete, so an interrupted download leaves nothing."""
    if override := os.environ.get(variable):
        if not Path(override, required_file).is_file():
            raise DependencyError(
                f"{variable} is {override}, which has no {required_file}; name the directory of {name}"
            )
        return Path(override)
    directory = get_cache_directory("models") / name
    if directory.is_dir():
        return directory
    from filelock import FileLock

    staging_directory = directory.with_name(f"{name}.part")
    with FileLock(f"{directory}.lock"):
        if not directory.is_dir():
            shutil.rmtree(staging_directory, ignore_errors=True)  # left by a killed download
            logger.info("Downloading %s (once) into %s", name, directory.parent)
            try:
                staging_directory.mkdir()
                download(staging_directory).rename(directory)
            except Exception as error:  # the two clients share no exception type
                raise DependencyError(
                    f"could not download {name}: {error}. Try again with a network, "
                    f"or set {variable} to a directory that holds the model"
                ) from error
            finally:
                shutil.rmtree(staging_directory, ignore_errors=True)
    return directory


def _download_parser(staging_directory: Path) -> Path:
    import asyncio

    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    async def download_package() -> None:
        gateway = Gateway(staging_directory / "index")
        results = await gateway.query(["conda-forge"], ["noarch"], [PARSER_PACKAGE], recursive=False)
        expected_sha256 = bytes.fromhex(PARSER_SHA256)
        urls = [record.url for records in results for record in records if record.sha256 == expected_sha256]
        if not urls:
            raise ValueError("conda-forge does not list the pinned build")
        # download_and_extract accepts a wrong hash, so the digest that it returns is compared.
        actual_sha256, _ = await download_and_extract(Client(), urls[0], staging_directory / "package")
        if actual_sha256 != expected_sha256:
            raise ValueError("its SHA-256 is not the pinned one")

    # asyncio.run fails in a thread that has a running loop, as a notebook's does.
    with show_progress(PARSER), ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, download_package()).result()
    return staging_directory / "package" / "site-packages" / "en_core_web_md" / PARSER


def _download_hub_model(repository: str, revision: str, checksums: Mapping[str, str], staging_directory: Path) -> Path:
    from huggingface_hub import hf_hub_download

    directory = staging_directory / "model"
    for name in checksums:
        hf_hub_download(repository, name, revision=revision, local_dir=directory)
    if not _matches_checksums(directory, checksums):
        raise ValueError("the SHA-256 of a file is not the pinned one")
    return directory
