# Snakemake reads this on every run. DVC decides what is stale, so a missing stamp is the only reason to run a job.
rerun-triggers: [mtime]
rerun-incomplete: true
scheduler: greedy
