"""The dental report."""

from osseo.dental.report.page import write

__all__ = ["write"]
