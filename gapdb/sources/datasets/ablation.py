"""The first paper's groups of answers, and its second annotator's ratings."""

from pathlib import Path
from statistics import fmean

from gapdb.sources.datasets.origins import ensure_dataset_files
from gapdb.sources.tables import read_records, read_text


def read_ablation_ids(corpus: str, group: str, data_directory: Path | None) -> set[str]:
    """Each line is an id, two spaces and the answer."""
    _, [path] = ensure_dataset_files([f"gaps-ablation/{corpus}/{group}.txt"], data_directory)
    return {line.split()[0] for line in read_text(path).splitlines() if line.strip()}


def compute_vetting_agreement(corpus: str, data_directory: Path | None) -> float:
    """The share of answers whose gaps the second annotator accepted. Each workbook words the header its own way."""
    _, [path] = ensure_dataset_files([f"gaps-vetting/{corpus}-rating.xlsx"], data_directory)
    return fmean(
        float(cell) for _, row in read_records(path, ["gap"]) for name, cell in row.items() if "rating" in name
    )
