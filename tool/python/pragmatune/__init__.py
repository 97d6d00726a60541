"""Tunes CUDA, HIP and OpenCL kernels from inside their source.

Each function runs the `pragmatune` command, whose options are keyword arguments here:

    pragmatune.tune("k.cl", budget=3, problem={"n": 256})[0].best.config["TILE"]
"""

from .commands import check, rewrite, tune
from .errors import (
    Diagnostic,
    Error,
    SourceError,
    TuningWarning,
    UsageError,
    WrongAnswerError,
)
from .header import TunedConfig, tuned_config
from .process import executable
from .results import (
    Cause,
    Change,
    CheckResult,
    Forgone,
    Measurement,
    RaceCheck,
    RaceFailure,
    TuneResult,
    Variant,
)

__all__ = [
    "Cause",
    "Change",
    "CheckResult",
    "Diagnostic",
    "Error",
    "Forgone",
    "Measurement",
    "RaceCheck",
    "RaceFailure",
    "SourceError",
    "TuneResult",
    "TunedConfig",
    "TuningWarning",
    "UsageError",
    "Variant",
    "WrongAnswerError",
    "check",
    "executable",
    "rewrite",
    "tune",
    "tuned_config",
]
