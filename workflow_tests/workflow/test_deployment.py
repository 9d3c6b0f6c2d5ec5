"""The workflow on a cluster, from a wheel and as a module."""

import os
import subprocess
import sys
import venv

import pytest
import yaml

from osseo.bundle import ROOT


@pytest.mark.slow
@pytest.mark.skipif("OSSEO_TEST_SLURM" not in os.environ, reason="needs .ci/start-slurm")
@pytest.mark.parametrize(
    "options",
    [
        "--profile profiles/slurm --slurm-status-command squeue --slurm-no-account"
        " --slurm-init-seconds-before-status-checks 2",
        "--profile profiles/cluster",
    ],
    ids=["slurm", "generic"],
)
def test_profile_gives_the_local_tables(options, fresh, original, monkeypatch):
    monkeypatch.setenv("OSSEO_SCHEDULER", "slurm")
    fresh.finish(fresh.osseo("init"))
    run = fresh.run("all", *options.split(), "--seconds-between-status-checks", "1", cores=0)
    assert run.text.count("submitted with SLURM jobid") + run.text.count("Submitted job") >= 10
    fresh.assert_same(original, "dental", "hip")
    assert run.text.count("Report: ") == 2


@pytest.mark.slow
def test_wheel_gives_both_default_reports(tmp_path):
    def call(*command):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    call(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
    venv.create(tmp_path / "env", with_pip=True)
    (wheel,) = tmp_path.glob("dist/*.whl")
    call("env/bin/pip", "install", "--quiet", "-c", ROOT / "requirements.txt", wheel)
    call("env/bin/osseo", "init")
    call("env/bin/osseo", "run", "--cores", "2")
    assert "Table 3" in (tmp_path / "results/dental/report.html").read_text()
    assert "synthetic" in (tmp_path / "results/hip/report.html").read_text()


def test_another_workflow_uses_this_one_as_a_module(fresh, original):
    fresh.change(results_dir="implants")
    (fresh.folder / "osseo.yaml").write_text(yaml.safe_dump(fresh.config))
    (fresh.folder / "Snakefile").write_text(
        """
from osseo.bundle import ROOT

configfile: "osseo.yaml"

module osseo:
    snakefile: str(ROOT / "Snakefile")
    config: config

use rule * from osseo as osseo_*

rule mine:
    input: "implants/hip/contact.parquet"
    output: "copy.parquet"
    shell: "cp {input} {output}"
"""
    )
    command = [sys.executable, "-m", "snakemake", "copy.parquet", "--cores", "1"]
    subprocess.run(command, cwd=fresh.folder, check=True)
    assert (fresh.folder / "copy.parquet").exists()
    fresh.assert_same(original, "hip")
