# PBS, Grid Engine, LSF or Slurm, through the generic executor:
#   OSSEO_SCHEDULER=pbs snakemake --profile profiles/cluster
# Add your site's queue or account to the submit line in scheduler.sh.
executor: cluster-generic
cluster-generic-submit-cmd: bash profiles/cluster/scheduler.sh submit {threads} {resources.mem_mb} {resources.runtime}
cluster-generic-status-cmd: bash profiles/cluster/scheduler.sh status
cluster-generic-cancel-cmd: profiles/cluster/cancel.sh
jobs: 100 # In the queue at once.
max-jobs-per-timespan: 5/1s
max-status-checks-per-second: 5
retries: 2 # Each retry doubles the job's memory and run time.
latency-wait: 60 # Seconds for a shared file system to show a job's output.
