"""Loads the entailment model once for each process, and only when a pair needs it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from gapdb.nlp.openvino_runtime import get_inference_precision
from gapdb.nlp.resources import ENTAILMENT_REVISION, ensure_entailment_files, translate_load_errors
from gapdb.util.caching import thread_safe_cache
from gapdb.util.hashing import hash_file

if TYPE_CHECKING:
    from gapdb.nlp.entailment.model import EntailmentModel


def get_model_signature(adapter_path: Path) -> tuple[str, ...]:
    return ENTAILMENT_REVISION, hash_file(adapter_path), get_inference_precision()


@thread_safe_cache
def load_model(adapter_path: Path, _signature: tuple[str, ...]) -> EntailmentModel:
    from gapdb.nlp.entailment.model import EntailmentModel

    with translate_load_errors(ensure_entailment_files()):
        return EntailmentModel(adapter_path)
