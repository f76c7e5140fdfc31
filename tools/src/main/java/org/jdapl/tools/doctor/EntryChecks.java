package org.jdapl.tools.doctor;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jdapl.dat.ReturnType;
import org.jdapl.registry.Registry;
import org.jdapl.tools.doctor.EntryDevice.State;
import org.jdapl.tools.doctor.LoopbackCheck.CheckFailure;

/** Runs a loopback check on each entry whose device is present, and summarizes the other entries. */
final class EntryChecks {
    static final String GENERATE = "'jdapl info --generate' prints the entries for this machine";

    private static final Pattern SETTING = Pattern.compile("\\bJ?DAPL_[A-Z_]+");

    private final Registry registry;
    private final CheckReport report;
    private final Duration timeout;

    EntryChecks(Registry registry, CheckReport report, Duration timeout) {
        this.registry = registry;
        this.report = report;
        this.timeout = timeout;
    }

    void checkAll(List<EntryDevice> entryDevices, List<RdmaDevice> devices) throws InterruptedException {
        List<EntryDevice> present = having(State.PRESENT, entryDevices);
        tryEach(present);
        summarize(
                having(State.ABSENT, entryDevices),
                "for devices, ports or interfaces that are not here",
                EntryDevice::deviceName);
        summarize(
                having(State.PORT_DOWN, entryDevices),
                "for ports that are not active",
                entryDevice -> entryDevice.entry().name());
        summarize(
                having(State.OTHER_VERSION, entryDevices),
                "for other versions of DAT than 2.0",
                entryDevice -> entryDevice.entry().name());
        entryDevices.forEach(entryDevice -> explainUntried(entryDevice, false));
        for (RdmaDevice device : devices) {
            if (device.kind() != RdmaDevice.Kind.OTHER
                    && entryDevices.stream()
                            .map(EntryDevice::device)
                            .noneMatch(named -> named != null && named.name().equals(device.name()))) {
                report.warning(device.name(), "no entry names this device", "add some to dat.conf; " + GENERATE);
            }
        }
        if (present.isEmpty()) {
            report.problem("entries", "none can be used on this machine", GENERATE + ", scif0's among them");
        }
    }

    void checkOne(EntryDevice entryDevice) throws InterruptedException {
        if (entryDevice.isCma() && entryDevice.state() == State.ABSENT) {
            // The entry is not opened, because its device name may be a host name, which would cause a DNS lookup.
            report.problem(
                    entryDevice.entry().name(),
                    "'" + entryDevice.deviceName() + "' is no interface or address of an RDMA device here",
                    correct(entryDevice));
        } else if (!explainUntried(entryDevice, true)) {
            tryEach(List.of(entryDevice));
        }
    }

    /** Reports why an entry cannot be tried, and returns whether there was such a reason. */
    private boolean explainUntried(EntryDevice entryDevice, boolean serious) {
        String name = entryDevice.entry().name();
        if (entryDevice.state() == State.NO_ADDRESS) {
            report.fault(
                    serious,
                    name,
                    entryDevice.deviceName() + " has no IPv4 address, which cma needs",
                    "'ip address add ADDRESS/PREFIX dev " + entryDevice.deviceName() + "'");
        } else if (entryDevice.state() == State.HOST_NAME) {
            report.fault(
                    serious,
                    name,
                    "not tried, since it names the host " + entryDevice.deviceName()
                            + " and the doctor looks up no host",
                    "name the interface or its address in field 7 of "
                            + entryDevice.entry().source());
        } else {
            return false;
        }
        return true;
    }

    private void tryEach(List<EntryDevice> entryDevices) throws InterruptedException {
        // One cause often makes many entries fail, so equal failures are reported once.
        Map<CheckFailure, List<EntryDevice>> failed = new LinkedHashMap<>();
        for (EntryDevice entryDevice : entryDevices) {
            String name = entryDevice.entry().name();
            new LoopbackCheck(() -> registry.open(name), timeout)
                    .run()
                    .ifPresentOrElse(
                            failure -> failed.computeIfAbsent(failure, first -> new ArrayList<>())
                                    .add(entryDevice),
                            () -> report.ok(
                                    name,
                                    "connected; sent, wrote and read " + LoopbackCheck.BYTES + " checked bytes each"));
        }
        failed.forEach((failure, stopped) -> report.problem(
                stopped.stream().map(entryDevice -> entryDevice.entry().name()).collect(Collectors.joining(", ")),
                failure.step().description + ": " + failure.reason(),
                fix(failure, stopped.get(0))));
    }

    private static String fix(CheckFailure failure, EntryDevice entryDevice) {
        String reason = failure.reason();
        Matcher setting = SETTING.matcher(reason);
        if (failure.type() == ReturnType.INVALID_PARAMETER && setting.find()) {
            return "correct " + setting.group() + ", or unset it";
        }
        if (reason.contains("ulimit -l")) {
            return HostChecks.RAISE_LIMIT;
        }
        return switch (failure.step()) {
            case OPEN -> howToOpen(failure, entryDevice);
            case REGISTER -> "free some memory or file descriptors, and see what the driver says in dmesg";
            case CONNECT ->
                "let this machine reach its own addresses: lo must be up, and a firewall must pass"
                        + " TCP for scm (DAPL_SCM_NETDEV picks its interface) and UDP port 4791 for Soft-RoCE";
            case SEND, RDMA, CLOSE ->
                entryDevice.device() == null
                        ? "this is a fault in the provider: report it, with this output"
                        : "see what the driver says in dmesg; on RoCE, try another GID with JDAPL_GID_INDEX, and let a firewall pass UDP port 4791";
        };
    }

    private static String howToOpen(CheckFailure failure, EntryDevice entryDevice) {
        if (failure.type() == null) {
            return "see what the driver says in dmesg";
        }
        String advice = "start with any fix above, then put right what this message names";
        boolean lineMayBeWrong = failure.type() == ReturnType.PROVIDER_NOT_FOUND && entryDevice.device() == null;
        return lineMayBeWrong ? advice + "; or " + correct(entryDevice) : advice;
    }

    private static String correct(EntryDevice entryDevice) {
        return "correct " + entryDevice.entry().source() + " (" + GENERATE + ")";
    }

    private void summarize(List<EntryDevice> entryDevices, String why, Function<EntryDevice, String> label) {
        if (!entryDevices.isEmpty()) {
            report.skipped(
                    CheckReport.count(entryDevices.size(), "entry", "entries") + " " + why,
                    entryDevices.stream().map(label).distinct().collect(Collectors.joining(", ")));
        }
    }

    private static List<EntryDevice> having(State state, List<EntryDevice> entryDevices) {
        return entryDevices.stream()
                .filter(entryDevice -> entryDevice.state() == state)
                .toList();
    }
}
