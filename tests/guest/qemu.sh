# For the scripts here to source: builds the guest if need be, writes its job, and boots it.
# A job is a directory, in which the guest finds its script and leaves its exit status.

kernel=${JDAPL_GUEST_KERNEL:-new}
driver=rxe
[[ $kernel != siw ]] || driver=siw
image=${XDG_CACHE_HOME:-$HOME/.cache}/jdapl/guest-$kernel-$(cat "$here/build" "$here/init" | cksum | cut -d ' ' -f 1)
[[ -f $image/disk ]] || "$here/build" "$image" "$kernel"

# Takes a job, the commands that give the guest its eth0, that interface's address, and the commands to run.
write_job() {
    pwd -P >"$1/directory"
    {
        printf 'export HOME=/tmp LANG=C.UTF-8 PATH=%q\n' "$PATH:/usr/sbin:/sbin"
        [[ -z ${JAVA_HOME:-} ]] || printf 'export JAVA_HOME=%q\n' "$JAVA_HOME"
        cat <<SCRIPT
exec </dev/null >/dev/ttyS1 2>&1
set -e
ulimit -l unlimited
hostname localhost
$2
ip address add $3/24 dev eth0
ip link set eth0 up
rdma link add ${driver}0 type $driver netdev eth0
chmod a+rw /dev/infiniband/*
cd "\$(cat /run/job/directory)"
$4
SCRIPT
    } >"$1/script"
}

# QEMU's options take a comma in a path doubled.
export_as() { echo "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap"; }

# Takes a job and further options for QEMU, and returns the job's exit status.
boot() {
    # An emulated CPU without AVX is the faster one. The kernel patches itself once its random pool is ready, which with
    # RDRAND is before the second CPU starts.
    local job=$1 accel=${JDAPL_GUEST_ACCEL:-tcg,thread=multi} cpu=Westmere,+rdrand
    [[ $accel != kvm ]] || cpu=host
    local options='console=ttyS0 quiet panic=-1 ftrace_dump_on_oops mitigations=off maxcpus=1'
    # Without these, the kernel patches itself as the second CPU starts, and when its clock looks unstable.
    options+=' noreplace-smp no_ipi_broadcast=1 tsc=reliable'
    local nodes=() node
    [[ -z ${JDAPL_GUEST_NUMA:-} ]] || for node in 0 1; do
        nodes+=(-object "memory-backend-ram,id=node$node,size=1536M" -numa "node,nodeid=$node,cpus=$node,memdev=node$node")
    done
    timeout --foreground "${JDAPL_GUEST_TIMEOUT:-900}" qemu-system-x86_64 -accel "$accel" -cpu "$cpu" -smp 2,sockets=2 -m 3072 "${nodes[@]}" \
        -nodefaults -display none -no-reboot -serial "file:$job/console" -serial stdio \
        -kernel "$image/kernel" -initrd "$image/disk" -append "$options" \
        -virtfs "$(export_as root /),readonly=on" -virtfs "$(export_as job "$job")" \
        -virtfs "$(export_as work "$(pwd -P)")" "${@:2}" </dev/null | sed -u 's/\r$//' || return

    if [[ ! -f $job/status ]]; then
        echo "guest: it stopped before the command ended. Its console:" >&2
        cat "$job/console" >&2
        return 1
    fi
    if [[ $accel != kvm && -s $job/patches ]]; then
        echo "guest: its kernel patched itself while both CPUs ran, which can crash it: $(xargs <"$job/patches")." \
            "See docs/contributing/testing-verbs.md." >&2
    fi
    return "$(cat "$job/status")"
}
