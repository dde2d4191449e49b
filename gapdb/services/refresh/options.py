"""The options that apply to a whole refresh, as opposed to one source."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gapdb.domain.errors import ParameterError
from gapdb.domain.schedules import Duration, parse_duration
from gapdb.exports.notifications import check_notification_urls

DEFAULT_METRIC_DROP = 0.05


@dataclass(frozen=True)
class RefreshOptions:
    """Never stored, and never a flow parameter: a notification URL may hold a password."""

    notify: Sequence[str] = field(default=(), repr=False)
    metric_drop: float = DEFAULT_METRIC_DROP
    publish: str | None = None
    anonymous: bool = False
    stale_after_seconds: float | None = None
    """The freshness limit to store on every source; 0 removes it."""
    dask: str | None = None


@dataclass(frozen=True)
class RefreshRequest:
    """Each field holds sources' locations or display names, or paths of a directory's files."""

    sources: Sequence[str] = ()
    """The sources to refresh; all if empty."""
    accept: Sequence[str] = ()
    """Those to store although they fail a check. A `held_digest` accepts only the content that was held back."""
    refit: Sequence[str] = ()


def parse_stale_after(stale_after: Duration | None) -> float | None:
    """Return the seconds, or 0 for `off`."""
    if stale_after is None:
        return None
    return 0 if stale_after == "off" else parse_duration(stale_after, "stale_after")


def build_refresh_options(
    *,
    stale_after: Duration | None = None,
    notify: str | Sequence[str] = (),
    metric_drop: float | None = None,
    publish: str | Path | None = None,
    anonymous: bool = False,
    dask: str | None = None,
) -> RefreshOptions:
    urls = (notify,) if isinstance(notify, str) else tuple(notify)
    check_notification_urls(urls)
    if metric_drop is not None and not 0 < metric_drop <= 2:
        raise ParameterError(
            f"the metric drop is {metric_drop}; expected a number above 0 and at most 2",
            parameter="metric_drop",
            example=str(DEFAULT_METRIC_DROP),
        )
    if anonymous and not publish:
        raise ParameterError("only a published snapshot can be anonymous", parameter="publish", example="gapdb.duckdb")
    snapshot_path = str(Path(publish).expanduser().absolute()) if publish else None
    return RefreshOptions(
        urls, metric_drop or DEFAULT_METRIC_DROP, snapshot_path, anonymous, parse_stale_after(stale_after), dask
    )
