# snakemake --profile profiles/slurm
executor: slurm
configfile: [profiles/slurm/cluster.yaml]
jobs: 32
local-cores: 2
latency-wait: 60
# A job that reaches its time limit, or loses its node, resumes from its last checkpoint.
retries: 2
default-resources:
  runtime: 1440  # minutes
  # slurm_account: my-account
  # slurm_partition: cpu
