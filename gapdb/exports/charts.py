"""The scales of chart axes. The charts themselves are SVG, in templates/charts.html."""

import math
from collections.abc import Iterable

TARGET_INTERVAL_COUNT = 5


class Axis:
    """Maps `values`, widened to round ticks at least `min_step` apart, onto the pixels from `start` to `end`."""

    def __init__(self, values: Iterable[float | None], start: float, end: float, min_step: float = 0) -> None:
        defined_values = [value for value in values if value is not None] or [0.0]
        low, high = min(defined_values), max(defined_values)
        target_step = max(min_step, (high - low or abs(high) or 1) / TARGET_INTERVAL_COUNT)
        magnitude = 10 ** math.floor(math.log10(target_step))
        step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= target_step)
        first_index = math.floor(low / step + 1e-9)
        last_index = max(first_index + 1, math.ceil(high / step - 1e-9))
        self.ticks = [round(index * step, 9) for index in range(first_index, last_index + 1)]
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        fraction = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self._start + fraction * (self._end - self._start), 1)
