"""The cache through which systems request expensive computations, independent of where the results are stored."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from gapdb.domain.analyses import Fit
from gapdb.util.hashing import compute_digest

Input = TypeVar("Input", bound=Hashable)
Record = TypeVar("Record")


@dataclass(frozen=True, slots=True)
class Analysis:
    """The typed records that one analyzer computed for one input."""

    digest: str
    records: tuple[Any, ...]

    def get_records(self, record_type: type[Record]) -> list[Record]:
        return [record for record in self.records if isinstance(record, record_type)]


@dataclass(frozen=True)
class Analyzer(Generic[Input]):
    kind: str
    signature: tuple[object, ...]
    """Everything besides the input that the records depend on."""
    record_types: tuple[type, ...]
    compute: Callable[[list[Input]], Iterable[Iterable[Any]]]
    """Returns the records of each input, in order."""

    def compute_digest(self, value: Input) -> str:
        return compute_digest(self.kind, self.signature, value)


class AnalysisCache:
    """Holds analyses in memory. `StoredAnalysisCache` holds them in the database."""

    def __init__(self, fitted_on: str = "") -> None:
        self._fitted_on = fitted_on
        self._analyses: dict[str, Analysis] = {}
        self._fits: dict[str, Analysis] = {}

    def analyse(self, analyzer: Analyzer[Input], inputs: Sequence[Input]) -> list[Analysis]:
        """Return one analysis for each of `inputs`. `analyzer` receives only the distinct uncached ones."""
        digests = {value: analyzer.compute_digest(value) for value in dict.fromkeys(inputs)}
        analyses = self.load(analyzer, list(digests.values()))
        if uncached := [value for value, digest in digests.items() if digest not in analyses]:
            computed = [
                Analysis(digests[value], tuple(records))
                for value, records in zip(uncached, analyzer.compute(uncached), strict=True)
            ]
            self.save(analyzer, computed)
            analyses |= {analysis.digest: analysis for analysis in computed}
        return [analyses[digests[value]] for value in inputs]

    def ensure_digests(self, analyzer: Analyzer[Input], inputs: Sequence[Input]) -> list[str]:
        """Like `analyse`, but return only the digests, without loading the records of cached analyses."""
        return [analysis.digest for analysis in self.analyse(replace(analyzer, record_types=()), inputs)]

    def get_or_fit(
        self, kind: str, part: str, record_types: tuple[type, ...], fit: Callable[[], Iterable[Any]]
    ) -> Analysis:
        """Return the component with the digest `part`, calling `fit` once for each value of `fitted_on`."""
        if part not in self._fits:
            analyzer: Analyzer[str] = Analyzer(
                kind, (part,), record_types, lambda _: [[Fit(part, self._fitted_on), *fit()]]
            )
            [self._fits[part]] = self.analyse(analyzer, [self._fitted_on])
        return self._fits[part]

    def load(self, analyzer: Analyzer[Any], digests: list[str]) -> dict[str, Analysis]:
        return {digest: self._analyses[digest] for digest in digests if digest in self._analyses}

    def save(self, analyzer: Analyzer[Any], analyses: list[Analysis]) -> None:
        self._analyses.update((analysis.digest, analysis) for analysis in analyses)
