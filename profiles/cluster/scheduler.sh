#!/usr/bin/env bash
# scheduler.sh submit THREADS MEGABYTES MINUTES SCRIPT | status JOB | cancel JOB...
set -euo pipefail

scheduler=${OSSEO_SCHEDULER:?set it to pbs, sge, lsf or slurm}
logs=.snakemake/cluster_logs

submit() {
    local threads=$1 megabytes=$2 minutes=$3 script=$4
    mkdir -p "$logs"
    case $scheduler in
    pbs) qsub -V -j oe -o "$logs/" -l "select=1:ncpus=$threads:mem=${megabytes}mb" -l "walltime=$((minutes * 60))" "$script" ;;
    sge) qsub -terse -V -cwd -j y -o "$logs" -l "h_vmem=${megabytes}M,h_rt=$((minutes * 60))" "$script" ;;
    lsf) bsub -o "$logs/%J.log" -n "$threads" -M "${megabytes}MB" -R "rusage[mem=${megabytes}MB]" -W "$minutes" <"$script" | sed -n 's/^Job <\([0-9]*\)>.*/\1/p' ;;
    slurm) sbatch --parsable -o "$logs/%j.log" -c "$threads" --mem "$megabytes" -t "$minutes" "$script" | cut -d';' -f1 ;;
    *) echo "unknown OSSEO_SCHEDULER '$scheduler': use pbs, sge, lsf or slurm" >&2 && exit 1 ;;
    esac
}

is_queued() {
    case $scheduler in
    pbs) qstat "$1" ;;
    sge) qstat -j "$1" ;;
    lsf) bjobs -noheader -o stat "$1" | grep -E 'PEND|PROV|RUN|SUSP|WAIT' ;;
    slurm) squeue -h -o %i -j "$1" -t PD,CF,R,S,CG | grep . ;;
    esac >/dev/null 2>&1
}

# A job that has left the queue is called a success. If it failed, it wrote no receipt, and
# Snakemake fails or retries it for that. This needs no accounting database.
status() { if is_queued "$1"; then echo running; else echo success; fi; }

cancel() {
    case $scheduler in
    pbs | sge) qdel "$@" ;;
    lsf) bkill "$@" ;;
    slurm) scancel "$@" ;;
    esac
}

"$@"
