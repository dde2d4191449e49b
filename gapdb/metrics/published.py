"""The figures that the two papers print."""

import csv
from importlib.resources import files

GAP_SETS = {"unt-gaps": "UNT", "scientsbank-gaps": "ScientsBank", "beetle-gaps": "Beetle"}
"""The first paper's three datasets, with the names that its repository gives their files."""

GAPS = {
    "unt-gaps": {
        "system-i": (0.3000, 0.3053, 0.3002),
        "fa-b": (0.2742, 0.3475, 0.2992),
        "fa-t": (0.3057, 0.3152, 0.3089),
        "fa-e": (0.2852, 0.3202, 0.2967),
    },
    "scientsbank-gaps": {
        "system-i": (0.3160, 0.3302, 0.3167),
        "fa-b": (0.3433, 0.3728, 0.3485),
        "fa-t": (0.3209, 0.3348, 0.3236),
        "fa-e": (0.3701, 0.3946, 0.3757),
    },
    "beetle-gaps": {
        "system-i": (0.3830, 0.4019, 0.3893),
        "fa-b": (0.3350, 0.3780, 0.3482),
        "fa-t": (0.3352, 0.3445, 0.3383),
        "fa-e": (0.3445, 0.3777, 0.3537),
    },
}
"""Sahu and Bhowmick's Table 5: macro precision, recall and F1."""

ABLATION = {
    "unt-gaps": {"nodir": (8, 0.1111, 0.3278), "total-dir": (153, 0.265, 0.2955)},
    "scientsbank-gaps": {"nodir": (8, 0.33, 0.48), "total-dir": (410, 0.314, 0.3718)},
    "beetle-gaps": {"nodir": (133, 0.0383, 0.1273), "total-dir": (214, 0.060, 0.2195)},
}
"""Their Table 6: the answers in each group, System-I's F1 and the best FA system's."""

VETTING = {"unt-gaps": 0.783, "scientsbank-gaps": 0.837, "beetle-gaps": 0.71}


def load_entailment_tables() -> dict[tuple[str, str, str, str], float]:
    """Basak, Naskar and Gelbukh's Tables 11 to 13: Pearson by similarity, subset, system and rater.

    Their Examiner 1 is the dataset's grader 2; docs/results.md has the evidence.
    """
    rows = csv.DictReader(files(__package__).joinpath("published_entailment.csv").read_text().splitlines())
    return {
        (row["similarity"], row["subset"], *column.split()): float(value)  # type: ignore[misc]
        for row in rows
        for column, value in list(row.items())[2:]
    }


def get_published_figure(dataset: str, system: str) -> float | None:
    """The paper's best headline figure for its own system: gap F1, or Pearson on all of `unt`."""
    if dataset == "unt":
        tables = load_entailment_tables()
        return max((value for key, value in tables.items() if key[1:] == ("all", system, "average")), default=None)
    return GAPS.get(dataset, {}).get(system, (None,) * 3)[2]
