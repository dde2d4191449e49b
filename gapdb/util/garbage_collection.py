"""Tunes the garbage collector, in gapdb's own processes only."""

import atexit
import gc


def tune_garbage_collector() -> None:
    """Collect less often: modules, models and answers are millions of long-lived objects."""
    gc.set_threshold(100_000, 20, 50)
    atexit.register(gc.freeze)
