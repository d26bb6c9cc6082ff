#!/bin/sh
# Usage: sh stages/run.sh STAGE [ARGUMENT]...
set -eu

PATH="$PWD/.venv/bin:$PATH"
# A queued experiment must import its own copy of the code, not the installed one.
export PYTHONPATH="$PWD/src${PYTHONPATH:+:$PYTHONPATH}"
# One thread, as under Snakemake: the order of a sum, and so the weights, depend on the number of threads.
export OMP_NUM_THREADS="${OMP_NUM_THREADS:-1}"
# glibc would hand each freed tensor of logits back to the kernel, and fault it in again at the next step.
export MALLOC_TRIM_THRESHOLD_=268435456 MALLOC_MMAP_THRESHOLD_=33554432

# In a process of its own, since it imports every schema and a stage depends only on what it imports.
python -m restyle check

stage=$1
shift
exec python "stages/$stage.py" "$@"
