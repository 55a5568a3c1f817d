#!/usr/bin/env bash
# Starts or stops a real two-node Slurm on this machine's loopback, for trying `halocline submit`.
# It needs Debian's slurmctld, slurmd, slurm-client, slurm-wlm-basic-plugins, munge and libpmix-dev.
#
#   slurm/local_cluster.sh start DIR && source DIR/env
#   slurm/local_cluster.sh stop DIR
set -euo pipefail
export PATH=$PATH:/usr/sbin

[[ $# == 2 && $1 =~ ^(start|stop)$ ]] || { echo "usage: $0 start|stop DIR" >&2 && exit 2; }
mkdir -p "$2"
directory=$(cd "$2" && pwd)
export SLURM_CONF=$directory/slurm.conf

write_configuration() {
  local port=$((20000 + RANDOM % 1000 * 3)) host
  host=$(hostname -s)
  cat >"$SLURM_CONF" <<TEXT
ClusterName=halocline
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
# A requeued job waits until its old credential has expired, which is two minutes unless it is set.
AuthInfo=socket=$directory/munge.socket,cred_expire=12
StateSaveLocation=$directory/state
SlurmctldPidFile=$directory/slurmctld.pid
SlurmctldLogFile=$directory/slurmctld.log
SlurmdSpoolDir=$directory/%n/spool
SlurmdPidFile=$directory/%n.pid
SlurmdLogFile=$directory/%n.log
TmpFS=$directory/%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
MailProg=/bin/true
ReturnToService=2
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=node1 NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 1)) CPUs=2 RealMemory=4096
NodeName=node2 NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 2)) CPUs=2 RealMemory=4096
PartitionName=local Nodes=node1,node2 Default=YES State=UP
TEXT
  printf '%s\n' 'partition = "local"' 'cores_per_node = 2' 'memory_per_node = "4G"' 'max_nodes = 2' >"$directory/site.toml"
  printf 'export SLURM_CONF=%q OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo\n' \
    "$SLURM_CONF" >"$directory/env"
}

start() {
  write_configuration
  mkdir -p "$directory"/{state,node1/spool,node2/spool}
  (umask 077 && head -c 128 /dev/urandom >"$directory/munge.key")
  munged --force --key-file="$directory/munge.key" --socket="$directory/munge.socket" --pid-file="$directory/munged.pid" \
    --log-file="$directory/munged.log" --seed-file="$directory/munge.seed"
  slurmctld -c
  slurmd -N node1
  slurmd -N node2
  for _ in {1..100}; do
    [[ $(sinfo --noheader --states=idle --format=%D) == 2 ]] && return
    sleep 0.3
  done
  echo "the nodes did not come up; see the logs in $directory" >&2
  stop
  exit 1
}

stop() {
  [[ -e $SLURM_CONF ]] || return 0
  scancel --quiet --user="$(id -un)" || true
  for _ in {1..100}; do
    [[ $(squeue --noheader 2>/dev/null) ]] || break
    sleep 0.3
  done
  local daemon pid
  for daemon in node1 node2 slurmctld munged; do
    pid=$(pgrep --pidfile "$directory/$daemon.pid") || continue
    kill "$pid" || continue
    # A daemon saves its state into the directory on its way out.
    for _ in {1..200}; do
      [[ $(ps -o state= -p "$pid") == [^Z] ]] || break
      sleep 0.1
    done
  done
}

"$1"
