#!/bin/sh
# Runs a shell command beside a Slurm of two nodes, a and b, on loopback. Its files are in ./slurm.
# The status is 77, with the reason on standard error, if Slurm cannot run here.
set -eu
PATH=$PATH:/usr/sbin
skip() {
    echo "$1" >&2
    exit 77
}
for program in munged slurmctld slurmd srun sinfo; do
    command -v $program >/dev/null || skip "$program is not installed; make deps-dev installs it"
done

# A job that runs these tests must not lend them its own variables.
for name in $(env | sed -n 's/^\(SLURM[A-Z_]*\)=.*/\1/p'); do unset "$name"; done
dir=$PWD/slurm host=$(hostname -s) user=$(id -un) port=$((20000 + $$ % 3000 * 3))
mkdir "$dir" "$dir/state" "$dir/spool-a" "$dir/spool-b"
(umask 077 && head -c 1024 /dev/urandom >"$dir/key")
export SLURM_CONF="$dir/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmUser=$user
SlurmdUser=$user
AuthType=auth/munge
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool-%n
SlurmctldPidFile=$dir/controller.pid
SlurmdPidFile=$dir/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
NodeName=a NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 1)) CPUs=1
NodeName=b NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 2)) CPUs=1
PartitionName=all Nodes=a,b Default=YES State=UP
END

daemons=
start() {
    "$@" >>"$dir/log" 2>&1 </dev/null &
    daemons="$! $daemons"
}
stop() {
    for daemon in $daemons; do
        if kill "$daemon" 2>/dev/null; then wait "$daemon" || :; fi
    done
}
trap stop EXIT
trap 'exit 1' INT TERM
await() { # a command that must succeed within half a minute
    deadline=$(($(date +%s) + 30))
    until "$@" 2>/dev/null; do
        [ "$(date +%s)" -lt $deadline ] || skip "Slurm did not start: $(tail -n 3 "$dir/log")"
        sleep 0.2
    done
}

start munged -F -f --key-file "$dir/key" --socket "$dir/munge.sock" --pid-file "$dir/munge.pid" \
    --seed-file "$dir/seed" --log-file "$dir/munge.log"
await test -S "$dir/munge.sock"
start slurmctld -D -c
start slurmd -D -N a
start slurmd -D -N b
await sh -c "sinfo --noheader --format '%D %t' | grep -qx '2 idle'"
sh -c "$1"
