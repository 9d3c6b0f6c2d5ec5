# Slurm, through its official executor plugin: snakemake --profile profiles/slurm
executor: slurm
jobs: 100 # In the queue at once.
max-jobs-per-timespan: 5/1s
retries: 2 # Each retry doubles the job's memory and run time.
latency-wait: 60 # Seconds for a shared file system to show a job's output.
# default-resources:
#   slurm_account: my_project
#   slurm_partition: compute
