"""What a run says last: why jobs failed, and where the reports are."""

import sys
from collections.abc import Mapping

from osseo.campaign.schedule import Entry, is_current, log_of
from osseo.campaign.store import Store

MOST_FAULTS = 20


def print_last_lines(store: Store, entries: Mapping[str, Entry], started: float) -> None:
    lines = [
        f"Report: {(store.results / name).resolve()}"
        for receipt, entry in entries.items()
        for name in entry["publishes"]
        if name.endswith(".html")
        and (store.results / name).exists()
        and is_current(store, receipt, entry)
    ]
    faults: dict[str, None] = {}
    for receipt in entries:
        log = store.results / log_of(receipt)
        if log.exists() and log.stat().st_mtime >= started:
            said = log.read_text(encoding="utf-8", errors="replace").splitlines()
            causes = [line for line in said if line.startswith("osseo: ")]
            if not causes and not (store.results / receipt).exists():
                doing = f" while {said[-1]}" if said and said[-1].startswith("solving") else ""
                job = " ".join(receipt.split("/")[1:3])
                causes = [f"osseo: a {job} job was stopped{doing} (out of memory, time or disk?)"]
            faults |= dict.fromkeys(causes)
    for line in (*lines, *list(faults)[:MOST_FAULTS]):
        print(line, file=sys.stderr)
