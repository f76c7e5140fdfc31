package org.jdapl.tools.doctor;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jdapl.tools.doctor.RdmaDevice.Gid;
import org.jdapl.tools.doctor.RdmaDevice.Kind;
import org.jdapl.tools.doctor.RdmaDevice.Port;

/** Checks what verbs need of a machine: libraries, device files, ports, GIDs, rdma_cm and locked memory. */
final class HostChecks {
    static final String RAISE_LIMIT = "raise the limit on locked memory. In a shell, run 'ulimit -l unlimited'"
            + " (first add '* - memlock unlimited' to /etc/security/limits.conf and log in again)."
            + " In a systemd unit, set LimitMEMLOCK=infinity. For Docker, add '--ulimit memlock=-1'";

    private static final String VERBS_LIBRARY = "libibverbs.so.1";
    private static final String VERBS_PACKAGES =
            "libibverbs1 and ibverbs-providers (Debian, Ubuntu) or libibverbs (Red Hat, SUSE)";
    private static final String CM_LIBRARY = "librdmacm.so.1";
    private static final String CM_NODE = "/dev/infiniband/rdma_cm";
    private static final long AMPLE_LOCKED_MEMORY = 1L << 30;

    /** What the queues and completions of an endpoint with the default options take on mlx5. */
    private static final long ENDPOINT_BYTES = 32 << 10;

    private final HostInfo host;
    private final CheckReport report;

    HostChecks(HostInfo host, CheckReport report) {
        this.host = host;
        this.report = report;
    }

    /** Checks these devices, and with {@code cma} also what only the cma connection manager needs. */
    void run(List<RdmaDevice> devices, boolean cma) {
        if (devices.isEmpty()) {
            report.ok(
                    "devices",
                    "/sys/class/infiniband lists no RDMA device; the scif0 entries use shared memory and need none");
            if (host.library(VERBS_LIBRARY).isEmpty()) {
                report.skipped(VERBS_LIBRARY, "not installed; an RDMA device would need " + VERBS_PACKAGES);
            }
            return;
        }
        checkVerbsLibrary();
        // A spare port without a cable is usual.
        boolean anyActive =
                devices.stream().flatMap(device -> device.ports().stream()).anyMatch(Port::isActive);
        for (RdmaDevice device : devices) {
            if (device.kind() == Kind.OTHER) {
                report.skipped(device.name(), "not InfiniBand, RoCE or iWARP, so DAT cannot use it");
                continue;
            }
            checkNode(device);
            device.ports().forEach(port -> checkPort(device, port, anyActive));
        }
        if (cma) {
            checkRdmaCm();
        }
        checkLockedMemory();
    }

    private void checkVerbsLibrary() {
        if (checkLibrary(VERBS_LIBRARY, VERBS_PACKAGES, true) && !host.hasVerbsDrivers()) {
            report.warning(VERBS_LIBRARY, "/etc/libibverbs.d lists no driver", "install " + VERBS_PACKAGES);
        }
    }

    private boolean checkLibrary(String file, String packages, boolean essential) {
        Optional<String> path = host.library(file);
        path.ifPresentOrElse(
                found -> report.ok(file, found),
                () -> report.fault(essential, file, "not installed", "install " + packages));
        return path.isPresent();
    }

    private void checkNode(RdmaDevice device) {
        String node = device.node();
        if (node == null) {
            report.problem(
                    device.name(),
                    "the kernel provides no uverbs device file for this device, so programs cannot use it",
                    host.has("/sys/class/infiniband_verbs")
                            ? "look for the driver's messages in 'dmesg'"
                            : "as root, run 'modprobe ib_uverbs'");
        } else {
            checkAccess(device.name(), node, true);
        }
    }

    /**
     * These faults are only warnings, because only cma entries need rdma_cm, and each such entry reports its own
     * failure.
     */
    private void checkRdmaCm() {
        checkLibrary(
                CM_LIBRARY, "librdmacm1 (Debian, Ubuntu, SUSE) or librdmacm (Red Hat), which cma entries need", false);
        if (host.has(CM_NODE) || host.has("/sys/class/misc/rdma_cm")) {
            checkAccess("rdma_cm", CM_NODE, false);
        } else {
            report.warning(
                    "rdma_cm",
                    "the kernel does not provide " + CM_NODE + ", which cma entries need",
                    "as root, run 'modprobe rdma_ucm'");
        }
    }

    private void checkAccess(String subject, String node, boolean essential) {
        if (!host.has(node)) {
            report.fault(
                    essential,
                    subject,
                    node + " is missing",
                    "for Docker, add '--device /dev/infiniband'; on a host, install rdma-core and run 'udevadm trigger'");
            return;
        }
        String chmod = "as root, run 'chmod a+rw " + node
                + "'; to have this done at each boot, install the package rdma-core, which has the udev rules";
        try {
            host.open(node);
            if (host.opensByPrivilege(node)) {
                report.warning(subject, node + " opens for this privileged process, but not for every user", chmod);
            } else {
                report.ok(subject, node + " opens");
            }
        } catch (AccessDeniedException e) {
            report.fault(essential, subject, "this user may not read and write " + node, chmod);
        } catch (IOException e) {
            // A device cgroup refuses with EPERM, whatever the file's permissions.
            report.fault(
                    essential,
                    subject,
                    "cannot open " + e.getMessage(),
                    String.valueOf(e.getMessage()).contains("Operation not permitted")
                            ? "allow access to the device: for Docker, add '--device /dev/infiniband'; in a"
                                    + " systemd unit, set DeviceAllow="
                            : "look for the driver's messages in 'dmesg'");
        }
    }

    private void checkPort(RdmaDevice device, Port port, boolean anyActive) {
        String subject = device.nameOf(port);
        String transport = device.transportOf(port);
        if (!port.isActive()) {
            report.fault(
                    !anyActive,
                    subject,
                    transport + ", " + port.state() + " (" + port.physicalState() + ")",
                    howToActivate(device, port));
            return;
        }
        String interfaces = port.interfaces().isEmpty() ? "" : ", on " + String.join(" and ", port.interfaces());
        report.ok(subject, transport + ", ACTIVE, " + port.rate() + interfaces);
        if (device.kind() != Kind.IWARP) {
            checkGids(subject + " GIDs", port);
        }
    }

    private static String howToActivate(RdmaDevice device, Port port) {
        if (port.ethernet()) {
            // Only a disabled port may have been set down.
            return port.physicalState().equals("Disabled")
                    ? "run 'ip link set " + interfaceOf(port) + " up', and check the port's cable"
                    : "check the cable of " + interfaceOf(port) + ", and the port at the other end";
        }
        return switch (port.physicalState()) {
            case "LinkUp" -> "the link is up but not configured: start a subnet manager, such as opensm, on the fabric";
            case "Disabled" ->
                "check the port's cable, and enable the port: 'ibportstate -C " + device.name() + " -P " + port.number()
                        + " -D 0 " + port.number() + " enable'";
            default -> "check the port's cable, and the port at the other end";
        };
    }

    private void checkGids(String subject, Port port) {
        String table = port.gids().stream()
                .map(gid -> gid.index() + " = " + gid.address().getHostAddress()
                        + (port.ethernet() ? (gid.isRoceV2() ? " (RoCE v2)" : " (RoCE v1)") : ""))
                .collect(Collectors.joining(", "));
        List<String> candidates = port.gids().stream()
                .filter(gid -> gid.isRoceV2() && !gid.address().isLinkLocalAddress())
                .map(Gid::networkInterface)
                .distinct()
                .toList();
        String addAddress =
                "give the interface an IP address: 'ip address add ADDRESS/PREFIX dev " + interfaceOf(port) + "'";
        if (port.gids().isEmpty()) {
            report.problem(
                    subject,
                    "none; without a GID (global identifier), the port has no address",
                    port.ethernet() ? addAddress : "restart the subnet manager");
        } else if (port.ethernet()
                && port.gids().stream().allMatch(gid -> gid.address().isLinkLocalAddress())) {
            report.warning(
                    subject,
                    "the port has only link-local GIDs (global identifiers), which cannot reach an IPv4"
                            + " peer or cross a router: " + table,
                    addAddress);
        } else if (port.ethernet() && port.gids().stream().noneMatch(Gid::isRoceV2)) {
            report.warning(
                    subject,
                    "the port has only RoCE v1 GIDs (global identifiers), and RoCE v1 cannot cross a router: " + table,
                    "enable RoCE v2 in the driver; or keep all peers on one Ethernet segment, and set"
                            + " JDAPL_GID_INDEX to the index of a v1 GID");
        } else if (candidates.size() > 1 && !host.hasChosenGid()) {
            report.warning(
                    subject,
                    "the port has GIDs (global identifiers) on several interfaces, " + String.join(" and ", candidates)
                            + ", but ucm, mcm and datagram endpoints give their peers the address of only one interface: "
                            + table,
                    "name the interface that carries RDMA traffic, as in JDAPL_GID_INTERFACE="
                            + candidates.get(candidates.size() - 1));
        } else {
            report.ok(subject, table);
        }
    }

    private static String interfaceOf(Port port) {
        return port.interfaces().isEmpty() ? "INTERFACE" : port.interfaces().get(0);
    }

    private void checkLockedMemory() {
        String subject = "locked memory";
        OptionalLong limit = host.lockedMemoryLimit();
        if (limit.isEmpty()) {
            report.ok(subject, "no limit");
        } else if (limit.getAsLong() >= AMPLE_LOCKED_MEMORY) {
            report.ok(subject, host.mayIgnoreLimit() ? "no limit" : "up to " + limit.getAsLong() + " bytes");
        } else if (host.mayIgnoreLimit()) {
            report.warning(
                    subject,
                    "no limit for this privileged process, but an application without CAP_IPC_LOCK may lock only "
                            + limit.getAsLong() + " bytes",
                    RAISE_LIMIT);
        } else {
            report.warning(
                    subject,
                    "all registered memory and queues must fit in " + limit.getAsLong()
                            + " bytes; on an RDMA card, the queues of about " + limit.getAsLong() / ENDPOINT_BYTES
                            + " endpoints alone reach this limit",
                    RAISE_LIMIT);
        }
    }
}
