"""The public datasets, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gapdb.domain.corpus import Batch
from gapdb.domain.errors import InputError
from gapdb.sources.datasets import ar_asag, operating_systems, saf, semeval, sprag, stita, unt
from gapdb.sources.datasets.families import get_semeval_family, get_unt_family
from gapdb.sources.datasets.gap_sets import read_gap_set
from gapdb.sources.datasets.origins import ensure_dataset_files


@dataclass(frozen=True)
class PublicDataset:
    files: tuple[str, ...]
    """Prefixes of its paths in the data directory."""
    answer_count: int
    read: Callable[[Path], Batch]


def _define_semeval(corpus: str, answer_count: int) -> PublicDataset:
    return PublicDataset(
        (semeval.ARCHIVE,),
        answer_count,
        lambda directory: semeval.read_semeval(directory / semeval.ARCHIVE, f"/3way/{corpus}/"),
    )


def _define_gap_set(
    answer_count: int, id_part_count: int, get_family: Callable[[str], str], *files: str
) -> PublicDataset:
    return PublicDataset(
        files,
        answer_count,
        lambda directory: read_gap_set(
            directory / files[0], id_part_count, get_family, *(directory / name for name in files[1:])
        ),
    )


def _define_saf(language: str, answer_count: int) -> PublicDataset:
    prefixes = tuple(f"{saf.ROOT}/{split}/{language}/" for split in saf.SPLITS)
    return PublicDataset(prefixes, answer_count, partial(saf.read_saf, language=language))


def _define_sprag(responses_file: str, answer_count: int) -> PublicDataset:
    return PublicDataset(
        (responses_file, sprag.QUESTIONS_FILE), answer_count, partial(sprag.read_sprag, responses_file=responses_file)
    )


DATASETS = {
    "unt": PublicDataset(tuple(f"{unt.ROOT}/{part}/" for part in ("docs", "raw", "scores")), 2442, unt.read_unt),
    "scientsbank": _define_semeval("sciEntsBank", 4969 + 540 + 733 + 4562),
    "beetle": _define_semeval("beetle", 3941 + 439 + 819),
    "unt-gaps": _define_gap_set(161, 2, get_unt_family, "gaps/UNT.csv"),
    "unt-gaps-full": _define_gap_set(161, 2, get_unt_family, "gaps/UNT.csv", "gaps-vetting/UNT-rating.xlsx"),
    "scientsbank-gaps": _define_gap_set(418, 2, get_semeval_family, "gaps/SciEntsBank.csv"),
    "beetle-gaps": _define_gap_set(347, 1, get_semeval_family, "gaps/Beetle.csv"),
    "saf": _define_saf("english", 1476 + 252 + 384),
    "saf-de": _define_saf("german", 1534 + 271 + 602),
    "sprag": _define_sprag("sprag/Data/PyResponses.csv", 2929),
    "sprag-ml": _define_sprag("sprag/Data/MLResponses.csv", 1110),
    "operating-systems": PublicDataset((operating_systems.ROOT,), 240, operating_systems.read_operating_systems),
    "stita": PublicDataset((stita.WORKBOOK,), 333, stita.read_stita),
    "ar-asag": PublicDataset((ar_asag.ROOT,), 2133, ar_asag.read_ar_asag),
}
PAPER_DATASETS = tuple(DATASETS)[:7]
"""The datasets that the report on the two papers needs."""


def read_public_dataset(name: str, data_directory: Path | None = None) -> Batch:
    dataset = DATASETS[name]
    directory, _ = ensure_dataset_files(dataset.files, data_directory)
    batch = dataset.read(directory)
    if (answer_count := len(batch.answers) + len(batch.rejections)) != dataset.answer_count:
        raise InputError(
            f"{directory / dataset.files[0]}: {answer_count:,} answers, where {name} has {dataset.answer_count:,}; "
            "restore the published file"
        )
    return batch
