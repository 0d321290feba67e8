#!/bin/sh
# A Slurm cluster of two nodes, n1 and n2, in namespaces of its own: it needs no root and reaches no network.
# A larger node, n3, is configured but never started; it serves to see what Slurm accepts.
#   slurm_cluster.sh check           succeeds if this machine can host one
#   slurm_cluster.sh start DIR       returns once both nodes are idle
#   slurm_cluster.sh run DIR CMD...  runs a command as on its login node
#   slurm_cluster.sh kill DIR NODE   kills a node's slurmd
#   slurm_cluster.sh revive DIR NODE starts it again
#   slurm_cluster.sh stop DIR        ends every process in it
set -eu
PATH=$PATH:/usr/sbin:/sbin
action=$1
dir=${2:-}
export SLURM_CONF="$dir/slurm.conf"

# As user 0, slurmd would call setgroups, which a user namespace forbids.
uid=$(id -u) gid=$(id -g)
[ "$uid" -ne 0 ] || uid=65534 gid=65534
set_apart="--map-user=$uid --map-group=$gid --keep-caps --net --pid --fork --kill-child --mount-proc"

configure() {
  cat <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$dir/munge.socket,cred_expire=5
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool/%n
SlurmctldPidFile=$dir/controller.pid
SlurmdPidFile=$dir/%n.pid
SlurmctldLogFile=$dir/controller.log
SlurmdLogFile=$dir/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
SlurmdTimeout=${SLURMD_TIMEOUT:-15}
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
NodeName=DEFAULT CPUs=1 RealMemory=4000 Features=loopback
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002
NodeName=n3 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17003 CPUs=8 RealMemory=16000 Features=large CoreSpecCount=2 MemSpecLimit=1000
PartitionName=batch Nodes=n[1-2] Default=YES
PartitionName=build Nodes=n[1-2] MaxTime=30
PartitionName=mixed Nodes=n[1-3]
PartitionName=lean Nodes=n3 MaxMemPerCPU=1000
PartitionName=whole Nodes=n3 OverSubscribe=EXCLUSIVE
END
}

wait_until() {
  for _ in $(seq 300); do
    if "$@" >/dev/null 2>&1; then return; fi
    [ -e "/proc/$(cat "$dir/namespaces.pid")/ns/net" ] || break
    sleep 0.2
  done
  echo "the test cluster did not start" >&2
  tail "$dir"/*.log >&2
  exit 1
}

both_idle() { [ "$("$0" run "$dir" sinfo --noheader --partition=batch --states=idle --format=%D:%t)" = 2:idle ]; }

case $action in
  check)
    for program in slurmctld slurmd sbatch munged mungekey ip nsenter setpriv; do command -v $program >/dev/null; done
    # shellcheck disable=SC2086
    unshare $set_apart true
    ;;
  start)
    mkdir -p "$dir/state" "$dir/spool/n1" "$dir/spool/n2"
    # shellcheck disable=SC2086
    unshare $set_apart "$0" boot "$dir" </dev/null >"$dir/boot.log" 2>&1 &
    echo $! >"$dir/namespaces.pid"
    wait_until test -e "$dir/n2.pid"
    wait_until both_idle
    ;;
  boot)
    ip link set lo up
    # With 127.0.0.1 alone, getaddrinfo decides that the machine has no IPv4.
    ip address add 127.0.0.2/8 dev lo
    # bubblewrap refuses to start with capabilities.
    exec setpriv --inh-caps=-all --ambient-caps=-all "$0" serve "$dir"
    ;;
  serve)
    configure >"$SLURM_CONF"
    mungekey --create --keyfile="$dir/munge.key"
    munged --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" --pid-file="$dir/munge.pid" \
      --log-file="$dir/munge.log" --seed-file="$dir/munge.seed"
    slurmctld
    slurmd -N n1
    slurmd -N n2
    # Everything ends with this shell, so a test that was killed leaves nothing behind for long.
    sleep 3600
    ;;
  run)
    shift 2
    spaces=/proc/$(cat "$dir/namespaces.pid")/ns
    exec nsenter --preserve-credentials --user="$spaces/user" --net="$spaces/net" --mount="$spaces/mnt" \
      --pid="$spaces/pid_for_children" --wd="$PWD" "$@"
    ;;
  kill) "$0" run "$dir" sh -c "kill -KILL $(cat "$dir/$3.pid")" ;;
  revive) "$0" run "$dir" slurmd -N "$3" ;;
  stop) kill -KILL "$(cat "$dir/namespaces.pid")" ;;
esac
