#!/usr/bin/env bash
# Runs a command beside a one-node Slurm of its own, and then ends that. It needs root, and Debian's slurmctld, slurmd,
# slurm-client, munge and iproute2. All is in a network namespace that has only loopback.
set -euo pipefail
if [[ -z ${LODESTONE_IN_NAMESPACE:-} ]]; then
    LODESTONE_IN_NAMESPACE=1 exec unshare --net "$0" "$@"
fi
ip link set lo up
# Slurm's name lookups find nothing while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

home=$(mktemp -d)
chmod 755 "$home"
daemons=()
finish() {
    ((${#daemons[@]} == 0)) || kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$home"
}
trap finish EXIT

export SLURM_CONF=$home/slurm.conf
node=$(hostname -s)
echo "CgroupPlugin=cgroup/v1" >"$home/cgroup.conf"
cat >"$SLURM_CONF" <<END
ClusterName=lodestone
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
NodeName=$node NodeAddr=127.0.0.1 CPUs=2
PartitionName=short Nodes=$node Default=YES State=UP
END
mkdir "$home/state" "$home/spool"
(umask 077 && head -c 128 /dev/urandom >"$home/munge.key")

await() {
    for _ in {1..300}; do
        "$@" && return
        sleep 0.1
    done
    echo "Slurm did not start:" && cat "$home"/*.log && exit 1
}
is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }

munged --foreground --force --socket="$home/munge.socket" --key-file="$home/munge.key" \
    --pid-file="$home/munged.pid" --seed-file="$home/munged.seed" &>"$home/munged.log" &
daemons+=($!)
await test -S "$home/munge.socket"
slurmctld -D &>"$home/slurmctld.log" &
daemons+=($!)
slurmd -D -N "$node" &>"$home/slurmd.log" &
daemons+=($!)
await is_idle
"$@"
