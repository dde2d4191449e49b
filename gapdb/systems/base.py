"""The interface of a system."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

from gapdb.domain.analyses import Triple
from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.corpus import Answer
from gapdb.domain.settings import Settings
from gapdb.domain.suggestions import Output, Suggestion


class System:
    """A marking method. A subclass sets `gives` and implements `suggest`.

    The named arguments of a subclass's constructor are its parameters. The pipeline sets `settings`,
    `analysis_cache` and `dataset` after that constructor has returned.
    """

    gives: ClassVar[frozenset[Output] | set[Output]] = frozenset()
    version: ClassVar[int] = 1
    uses: ClassVar[tuple[str, ...]] = ()
    """The names of the settings that its results depend on."""
    learns: bool = False
    """Whether `suggest` reads `examples`. If not, each answer is passed to it once."""
    learns_labels: ClassVar[bool] = False
    """For a built-in system: whether it takes its labels from `examples`, instead of giving the three standard ones."""
    uses_all_cores: ClassVar[bool] = False
    severity: float = 0.0
    """The teacher's stored severity; 0 is neutral."""
    triple_overrides: Mapping[str, list[Triple]] = {}
    """The contents of the file in the `triples` setting, by normalised text."""
    code_digest: str | None = None
    parameter_digests: Mapping[str, str] = {}
    """With `code_digest`, the cache key of a custom system's `cached` methods."""
    constructor_arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        """Record the constructor's arguments, which a subclass need not keep as attributes."""
        system = super().__new__(cls)
        vars(system)["constructor_arguments"] = arguments, keywords
        return system

    def __init__(
        self,
        settings: Settings | None = None,
        analysis_cache: AnalysisCache | None = None,
        dataset: Sequence[Answer] = (),
    ) -> None:
        """`dataset` is every answer of the run, without human judgements."""
        self.settings = settings or Settings()
        self.analysis_cache = analysis_cache or AnalysisCache()
        self.dataset = dataset

    @classmethod
    def resolve_settings(cls, settings: Settings) -> Settings:
        """Validate `settings` for this system, and fill in those that are looked up when a run is planned."""
        return settings

    @classmethod
    def get_resource_signature(cls, settings: Settings) -> tuple[object, ...]:
        """Identify the models and files that its results depend on, for the run's signature."""
        return ()

    @classmethod
    def get_fit_digest(cls, settings: Settings) -> str | None:
        """Return the digest of the component that `fit` computes, or None if there is none."""
        return None

    @classmethod
    def get_model_loader(cls, settings: Settings) -> Callable[[], object] | None:
        """Return a function that loads its models. The pipeline may call it while the source is validated."""
        return None

    @classmethod
    def has_step(cls, step: str) -> bool:
        return getattr(cls, step) is not getattr(System, step)

    def get_training_families(self) -> frozenset[str]:
        """Return the question families that it was trained on before this run. They are never scored as unseen."""
        return frozenset()

    def extract(self, answers: Sequence[Answer]) -> None:
        """Compute the analyses of single texts, through `analysis_cache`."""

    def fit(self) -> None:
        """Fit a component to the texts of `dataset`, through `analysis_cache`. Later versions reuse it."""

    def align(self, answers: Sequence[Answer]) -> None:
        """Compute the analyses of answer-reference pairs, through `analysis_cache`."""

    def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> Sequence[Suggestion | None]:
        """Return a suggestion for each of `answers`, or None to skip one. Only `examples` hold human judgements."""
        raise NotImplementedError
