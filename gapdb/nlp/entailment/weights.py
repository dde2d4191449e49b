"""The model's weights from its safetensors file, with an adapter merged in."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from gapdb.util.arrays import Array

WORD_EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"


class Weights:
    def __init__(self, model_directory: Path, adapter_path: Path) -> None:
        self.config: dict[str, Any] = json.loads((model_directory / "config.json").read_text())
        self._file = safe_open(model_directory / "model.safetensors", "np")
        self._adapter = {name: tensor.astype(np.float32) for name, tensor in load_file(adapter_path).items()}

    def get_layer(self, name: str) -> tuple[Array, Array]:
        """Return the weight and bias of a linear layer or a layer norm."""
        weight = self.get_tensor(f"{name}.weight")
        if f"{name}.up" in self._adapter:
            weight = weight + self._adapter[f"{name}.up"] @ self._adapter[f"{name}.down"]
        return weight, self.get_tensor(f"{name}.bias")

    def get_tensor(self, name: str) -> Array:
        tensor: Array = self._adapter[name] if name in self._adapter else self._file.get_tensor(name)
        return tensor

    def read_embeddings(self, token_ids: list[int]) -> Array:
        """Read only the rows of `token_ids`, since the whole table is 70% of the file."""
        table = self._file.get_slice(WORD_EMBEDDINGS)
        return np.concatenate([table[token_id : token_id + 1] for token_id in token_ids])
