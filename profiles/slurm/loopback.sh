#!/bin/sh
# Runs the grid under a real Slurm of two nodes on this machine, and stops it afterwards.
# Usage, as root in the project's folder: sh profiles/slurm/loopback.sh [SNAKEMAKE OPTION]...
# Debian: apt-get install --no-install-recommends slurmctld slurmd slurm-client munge iproute2
set -eu
PATH="$PWD/.venv/bin:$PATH:/usr/sbin"

if [ "${1:-}" != --inside ]; then
  for program in munged slurmctld slurmd sbatch ip unshare snakemake; do
    command -v "$program" >/dev/null || { echo "error: $program is not installed. See the top of $0." >&2; exit 1; }
  done
  [ "$(id -u)" = 0 ] || { echo "error: slurmd needs root." >&2; exit 1; }
  snakemake --cores 1 downloads
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  trap 'exit 130' INT TERM
  # srun listens on every interface, whatever slurm.conf says, so the cluster gets a network with loopback alone.
  # It gets its own process table too: when the shell inside ends, the kernel ends every daemon and job.
  unshare --net --uts --pid --mount-proc --fork --kill-child sh "$0" --inside "$state" "$@"
  exit
fi

state=$2
shift 2
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # With 127.0.0.1 alone, getaddrinfo tells Slurm that there is no IPv4.
mount --bind "$state" /etc/slurm  # Seen only in here. SLURM_CONF would not do: the plugin hides it from srun.
unset SLURM_CONF
export HF_HUB_OFFLINE=1

cat >"$state/slurm.conf" <<CONF
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state
SlurmdSpoolDir=$state/%n
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/%n.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
GresTypes=gpu
NodeName=node[1-2] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[6821-6822] CPUs=1 RealMemory=16000 Gres=gpu:1
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
# Made-up GPUs, so that the profile's requests are checked. Where torch finds no real one, it uses the CPU.
printf 'NodeName=node1 Name=gpu File=/dev/null\nNodeName=node2 Name=gpu File=/dev/zero\n' >"$state/gres.conf"

mungekey --create --keyfile "$state/munge.key"
munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" --pid-file "$state/munge.pid" \
  --log-file "$state/munge.log" --seed-file "$state/munge.seed" 2>"$state/munge.start.log"
slurmctld
for node in node1 node2; do
  mkdir "$state/$node"
  slurmd -N "$node"
done

waited=0
until [ "$(sinfo --noheader --states idle --responding --format %D)" = 2 ]; do
  waited=$((waited + 1))
  if [ "$waited" = 30 ]; then
    tail "$state"/*.log >&2
    echo "error: Slurm's nodes did not come up. Its logs are above." >&2
    exit 1
  fi
  sleep 1
done
sinfo --Node --format '%N %t %c CPU, %G'

# There is no accounting database for sacct to read.
snakemake --profile profiles/slurm --max-threads 1 --slurm-status-command squeue \
  --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2 "$@"
