"""CPU time, wall time and peak memory of calls and commands, and the table they go in."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
OSSEO = Path(sys.executable).with_name("osseo")


@dataclass(frozen=True)
class Cost:
    """Seconds, and the peak resident memory of the largest process if it was measured."""

    cpu: float
    wall: float
    memory_mb: float | None = None


@dataclass(frozen=True)
class Row:
    """One feature through one interface at one size, beside a peer where it has one."""

    feature: str
    interface: str
    size: str
    cost: Cost
    peer: str = ""
    peer_cpu: float | None = None
    note: str = ""


def time_call(function: Callable[[], object]) -> Cost:
    """Time a call in this process, on one thread."""
    with threadpool_limits(1):
        cpu, wall = time.process_time(), time.perf_counter()
        function()
        return Cost(time.process_time() - cpu, time.perf_counter() - wall)


def time_command(command: Sequence[object], folder: Path | None = None) -> Cost:
    """Time a command and all its children, each on one thread."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        # GNU time forks the command from a small process. A direct child would report this
        # process's own peak memory if that were larger.
        with tempfile.NamedTemporaryFile("r") as usage:
            done = subprocess.run(
                ["time", "-f", "%U %S %M", "-o", usage.name, *map(str, command)],
                cwd=folder,
                env=os.environ | ONE_THREAD | {"PYTHONDONTWRITEBYTECODE": ""},
                stdout=subprocess.DEVNULL,
                stderr=log,
            )
            wall = time.perf_counter() - start
            if done.returncode:
                log.seek(0)
                raise RuntimeError(f"{command} failed:\n{log.read()[-3000:]}")
            user, system, kilobytes = map(float, usage.read().split())
    return Cost(user + system, wall, kilobytes / 1024)


def markdown(rows: Sequence[Row]) -> str:
    """The rows as a Markdown table."""
    header = "feature|interface|size|CPU s|peak MB|peer|peer CPU s|ratio|note".split("|")
    lines = [header, ["---"] * len(header)]
    for row in rows:
        memory = f"{row.cost.memory_mb:.0f}" if row.cost.memory_mb else ""
        peer = ["", ""]
        if row.peer_cpu is not None:
            peer = [_figure(row.peer_cpu), f"{_figure(row.peer_cpu / row.cost.cpu)}x"]
        ours = [row.feature, row.interface, row.size, _figure(row.cost.cpu), memory]
        lines.append([*ours, row.peer, *peer, row.note])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
