#!/bin/sh
# Usage: sh stages/run.sh MODULE:FUNCTION [--KEY VALUE]..., from dvc.yaml
set -eu
cd "$(dirname "$0")/.."

# A queued experiment runs in a copy of the project. It uses the environment of the original, and its own code.
PATH="${DVC_ROOT:-$PWD}/.venv/bin:$PWD/.venv/bin:$PATH"
export PYTHONPATH="$PWD/src${PYTHONPATH:+:$PYTHONPATH}"
# One thread, as under Snakemake: the order of a sum, and so the weights, depend on the number of threads.
threads=${OMP_NUM_THREADS:-1}
export OMP_NUM_THREADS="$threads" MKL_NUM_THREADS="$threads" OPENBLAS_NUM_THREADS="$threads"
export VECLIB_MAXIMUM_THREADS="$threads" RAYON_NUM_THREADS="$threads"
# glibc would hand each freed tensor of logits back to the kernel, and fault it in again at the next step.
export MALLOC_TRIM_THRESHOLD_=268435456 MALLOC_MMAP_THRESHOLD_=33554432

if [ "$1" = --serve ]; then exec python stages/preloaded.py --serve; fi
exec python stages/preloaded.py stages/stage.py "$@"
