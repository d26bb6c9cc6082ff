# What to ask the cluster for. `--config KEY=VALUE` overrides a line.
cluster: true
gpus: true  # false on a cluster that has none
gpu_partition: null  # where stages that use a GPU go, if not to the partition of the rest
shared_gres: null  # such as shard:1, for small jobs to share a GPU. With null, each takes a whole one
memory_scale: 4  # times dvc.yaml's figures, which fit the cpu profile
