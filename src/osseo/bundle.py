"""Where the Snakefile, rules, scripts, config and profiles are, in a wheel or a checkout."""

from pathlib import Path

_IN_WHEEL = Path(__file__).parent / "workflow"
ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2]
