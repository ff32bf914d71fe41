#!/usr/bin/env bash
# Sends a sweep to a one-node SLURM cluster that lives on loopback for the length of this script.
# Needs root and Debian's slurm-wlm; it is not part of `make test`.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
chmod 755 "$work"
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$work"' EXIT

host=$(hostname -s)
mkdir "$work/state" "$work/spool"
export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=mvgraph
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=16817
SlurmdPort=16818
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=all Nodes=$host Default=YES State=UP
CONF

mungekey --create --keyfile "$work/munge.key"
munged --foreground --key-file "$work/munge.key" --socket "$work/munge.socket" \
  --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" 2>"$work/munge.log" &
daemons+=($!)
sleep 1
for daemon in slurmctld slurmd; do
  $daemon -D >"$work/$daemon.log" 2>&1 &
  daemons+=($!)
done
timeout 60 bash -c 'until sinfo --noheader --format %T 2>/dev/null | grep -q idle; do sleep 1; done' ||
  { tail "$work"/*.log; exit 1; }

sweep() {
  timeout 600 .venv/bin/python train.py -m model.epochs=5 model.tau=0.5,1 logger=csv "$@"
}
sweep hydra/launcher=submitit_slurm hydra.launcher.cpus_per_task=1 hydra.sweep.dir="$work/slurm"
test "$(find "$work/slurm/.submitit" -name '*_result.pkl' | wc -l)" = 2
OMP_NUM_THREADS=1 sweep hydra.sweep.dir="$work/local" >/dev/null
for job in 0 1; do
  cmp "$work/slurm/$job/predictions.csv" "$work/local/$job/predictions.csv"
done
echo "The sweep ran on SLURM, with the same predictions as a local one."
