"""OpenVINO, imported without its model converter, whose import starts a telemetry client."""

import os
import sys
from functools import cache

_CONVERTER = "openvino.tools.ovc"
sys.modules.setdefault(_CONVERTER, None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402
from openvino import opset15 as op  # noqa: E402

if sys.modules[_CONVERTER] is None:
    del sys.modules[_CONVERTER]  # type: ignore[unreachable]

__all__ = ["get_inference_precision", "op", "ov"]


@cache
def get_inference_precision() -> str:
    """bf16 where the processor has it, unless `GAPDB_FP32` is set; fp32 everywhere else."""
    native = ov.Core().get_property("CPU", "INFERENCE_PRECISION_HINT")
    return "bf16" if native == ov.Type.bf16 and not os.environ.get("GAPDB_FP32") else "f32"
