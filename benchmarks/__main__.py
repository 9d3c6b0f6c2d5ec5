"""`python -m benchmarks [--quick] [TOPIC...]`: print each topic's table, on an idle machine."""

import argparse
import shutil
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.campaign import DENTAL_TABLE, project, workflow
from benchmarks.measure import Row, markdown

TOPICS = ("campaign", "modal", "reduced", "contact", "surrogates", "scale")


def measure(topic: str, quick: bool) -> list[Row]:
    module = import_module(f"benchmarks.{topic}")
    if topic != "surrogates":
        return module.run(quick)
    with project({"dental": {"sampling": {"samples": 3000, "seed": 11}}}) as folder:
        workflow(folder, DENTAL_TABLE)
        return module.run(quick, folder / DENTAL_TABLE)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("topics", nargs="*", help=f"any of {', '.join(TOPICS)}; default: all")
parser.add_argument("--quick", action="store_true", help="fewer and smaller cases")
args = parser.parse_args()
if unknown := set(args.topics) - set(TOPICS):
    parser.error(f"unknown topic '{unknown.pop()}'")
if not (shutil.which("ccx") and shutil.which("time")):
    sys.exit("The benchmarks need CalculiX and GNU time: sudo apt-get install calculix-ccx time")
results = Path(__file__).with_name("results")
results.mkdir(exist_ok=True)
for topic in args.topics or TOPICS:
    table = markdown(measure(topic, args.quick))
    (results / f"{topic}.md").write_text(f"{table}\n")
    print(f"\n## {topic}\n\n{table}", flush=True)
