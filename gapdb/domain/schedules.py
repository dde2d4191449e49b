"""Refresh schedules, and durations as users write them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from gapdb.domain.errors import ParameterError

Duration = str | float | timedelta
UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
DURATION_PATTERN = re.compile(
    r"(\d+(?:\.\d+)?) ?((?:s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)?)"
)
MAX_DURATION_SECONDS = 366 * UNIT_SECONDS["d"]


@dataclass(frozen=True)
class Schedule:
    interval_seconds: float | None = None
    cron: str | None = None
    time_zone: str | None = None

    def __str__(self) -> str:
        if self.interval_seconds:
            return f"every {format_duration(self.interval_seconds)}"
        return f'at "{self.cron}", {self.time_zone} time'


def parse_duration(duration: Duration, parameter: str) -> float:
    """Return the seconds in `duration`, such as `15m`. `parameter` is the keyword that an error names."""
    text = str(duration.total_seconds() if isinstance(duration, timedelta) else duration).strip().lower()
    match = DURATION_PATTERN.fullmatch(text)
    if not match or not 1 <= (seconds := float(match[1]) * UNIT_SECONDS[match[2][:1]]) <= MAX_DURATION_SECONDS:
        raise ParameterError(
            f'"{duration}" is not a duration from a second to a year, such as 90s, 15m, 2h or 1d',
            parameter=parameter,
            example="15m",
        )
    return seconds


def format_duration(seconds: float) -> str:
    """Return `seconds` in the largest of s, m, h and d that it fills, such as `1.5h`."""
    unit = next((unit for unit in "dhm" if seconds >= UNIT_SECONDS[unit]), "s")
    return f"{round(seconds / UNIT_SECONDS[unit], 1):g}{unit}"


def parse_schedule(every: Duration | None, cron: str | None) -> Schedule | None:
    """`cron` is in this machine's time zone, as in a crontab."""
    if every is not None and cron is not None:
        raise ParameterError("a schedule has an interval or a cron line, not both")
    if cron is not None:
        from cronsim import CronSim, CronSimError
        from tzlocal import get_localzone_name

        try:
            if len(cron.split()) != 5:
                raise CronSimError
            CronSim(cron, datetime.now(UTC))
        except CronSimError:
            raise ParameterError(
                f'"{cron}" is not a valid cron line of five fields', parameter="cron", example="0 6 * * 1-5"
            ) from None
        return Schedule(cron=cron, time_zone=get_localzone_name() or "UTC")
    return None if every is None else Schedule(parse_duration(every, "every"))
