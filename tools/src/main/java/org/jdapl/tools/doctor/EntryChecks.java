package org.jdapl.tools.doctor;

import static java.util.function.Predicate.not;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.tools.doctor.EntryDevice.State;
import org.jdapl.tools.doctor.LoopbackCheck.Failed;
import org.jdapl.tools.doctor.LoopbackCheck.Outcome;
import org.jdapl.tools.doctor.LoopbackCheck.Passed;
import org.jdapl.tools.doctor.LoopbackCheck.Step;

/** Runs a loopback check on each entry whose device is present, and summarizes the other entries. */
final class EntryChecks {
    static final String GENERATE = "'jdapl info --generate' prints the entries for this machine";

    private static final Pattern SETTING = Pattern.compile("\\bJ?DAPL_[A-Z_]+");

    private final HostInfo host;
    private final CheckReport report;
    private final LoopbackCheck loopback;
    private final boolean proxyAnswers;
    private final Map<EntryDevice, Outcome> outcomes = new LinkedHashMap<>();

    EntryChecks(HostInfo host, CheckReport report, LoopbackCheck loopback, boolean proxyAnswers) {
        this.host = host;
        this.report = report;
        this.loopback = loopback;
        this.proxyAnswers = proxyAnswers;
    }

    /** Tries the entries whose devices are here, and those whose devices a proxy may have. */
    void tryAll(List<EntryDevice> entryDevices) throws InterruptedException {
        // Why no application starts is reported, but one entry is enough to learn it.
        boolean tryAbsent = proxyAnswers;
        for (EntryDevice entryDevice : entryDevices) {
            boolean present = entryDevice.state() == State.PRESENT;
            if (present || (tryAbsent && entryDevice.state() != State.OTHER_VERSION && mayOpen(entryDevice))) {
                Outcome outcome = loopback.run(entryDevice.entry().name());
                tryAbsent &= !outcome.failedAt(Step.START);
                if (present || !outcome.failedAt(Step.OPEN)) {
                    outcomes.put(entryDevice, outcome);
                }
            }
        }
    }

    void tryOne(EntryDevice entryDevice) throws InterruptedException {
        if (mayOpen(entryDevice)) {
            outcomes.put(entryDevice, loopback.run(entryDevice.entry().name()));
        }
    }

    /** Tells whether some entry works through the proxy, and every entry on a device of this machine does. */
    boolean proxyHoldsTheDevices() {
        return outcomes.values().stream().anyMatch(EntryChecks::isProxied)
                && outcomes.entrySet().stream()
                        .allMatch(tried -> tried.getKey().device() == null || isProxied(tried.getValue()));
    }

    void reportAll(List<EntryDevice> all, List<RdmaDevice> devices) {
        reportOutcomes();
        List<EntryDevice> entryDevices =
                all.stream().filter(not(outcomes::containsKey)).toList();
        summarize(
                having(State.ABSENT, entryDevices),
                "for devices, ports or interfaces that this machine does not have",
                EntryDevice::deviceName);
        summarize(
                having(State.PORT_DOWN, entryDevices),
                "for ports that are not active",
                entryDevice -> entryDevice.entry().name());
        summarize(
                having(State.OTHER_VERSION, entryDevices),
                "for other versions of DAT (only 2.0 is supported)",
                entryDevice -> entryDevice.entry().name());
        entryDevices.forEach(entryDevice -> explainUntried(entryDevice, false));
        for (RdmaDevice device : devices) {
            if (device.kind() != RdmaDevice.Kind.OTHER
                    && !proxyHoldsTheDevices()
                    && all.stream()
                            .map(EntryDevice::device)
                            .noneMatch(named -> named != null && named.name().equals(device.name()))) {
                report.warning(
                        device.name(),
                        "no entry names this device",
                        "add entries for the device to dat.conf; " + GENERATE);
            }
        }
        if (outcomes.isEmpty()) {
            report.problem(
                    "entries",
                    "none can be used on this machine",
                    "add usable entries to dat.conf; " + GENERATE
                            + ", including those for scif0 (shared memory), which need no card");
        }
    }

    void reportOne(EntryDevice entryDevice) {
        if (outcomes.containsKey(entryDevice)) {
            reportOutcomes();
        } else if (!explainUntried(entryDevice, true)) {
            report.problem(entryDevice.entry().name(), whyAbsent(entryDevice.deviceName()), correct(entryDevice));
        }
    }

    private static String whyAbsent(String name) {
        try {
            if (name.indexOf(':') != name.lastIndexOf(':')) {
                IaAddress unused = IaAddress.of(name);
            }
        } catch (DatException mistyped) {
            return String.valueOf(mistyped.getMessage());
        }
        return "'" + name + "' is not a network interface or an IP address of an RDMA device on this machine";
    }

    /** A cma entry without an address here may name a host, and opening it would then cause a DNS lookup. */
    private static boolean mayOpen(EntryDevice entryDevice) {
        return !entryDevice.isCma()
                || EnumSet.of(State.PRESENT, State.PORT_DOWN, State.OTHER_VERSION)
                        .contains(entryDevice.state())
                || alwaysProxied();
    }

    private static boolean alwaysProxied() {
        try {
            return Settings.current().isOn(Setting.DAPL_MCM_ALWAYS_PROXY)
                    || Settings.current().isOn(Setting.DAPL_MCM_MFO);
        } catch (DatException badValue) {
            // Each open fails on this, and reports it.
            return true;
        }
    }

    private static boolean isProxied(Outcome outcome) {
        return outcome instanceof Passed passed && passed.isProxied();
    }

    /** Reports why an entry cannot be tried, and returns whether there was such a reason. */
    private boolean explainUntried(EntryDevice entryDevice, boolean serious) {
        String name = entryDevice.entry().name();
        if (entryDevice.state() == State.NO_ADDRESS) {
            report.fault(
                    serious,
                    name,
                    entryDevice.deviceName()
                            + " has no IPv4 address and no routable IPv6 address, and the connection manager cma needs one"
                            + host.whyNoIpv6().map(why -> "; " + why).orElse(""),
                    "give the interface an address: 'ip address add ADDRESS/PREFIX dev " + entryDevice.deviceName()
                            + "'");
        } else if (entryDevice.state() == State.NO_IPV6) {
            report.fault(
                    serious,
                    name,
                    entryDevice.deviceName() + " is an IPv6 address, but "
                            + host.whyNoIpv6().orElseThrow(),
                    "enable IPv6, or name an IPv4 address in field 7 (the adapter parameters) of "
                            + entryDevice.entry().source());
        } else if (entryDevice.state() == State.HOST_NAME) {
            report.fault(
                    serious,
                    name,
                    "not checked, because the entry names the host " + entryDevice.deviceName()
                            + " and the doctor does not resolve host names",
                    "name the network interface or its IP address in field 7 (the adapter parameters) of "
                            + entryDevice.entry().source());
        } else {
            return false;
        }
        return true;
    }

    private void reportOutcomes() {
        // One cause often makes many entries fail, so equal failures are reported once.
        Map<Failed, List<EntryDevice>> failed = new LinkedHashMap<>();
        outcomes.forEach((entryDevice, outcome) -> {
            if (outcome instanceof Passed passed) {
                reportPassed(entryDevice, passed);
            } else {
                failed.computeIfAbsent((Failed) outcome, first -> new ArrayList<>())
                        .add(entryDevice);
            }
        });
        failed.forEach((failure, stopped) -> report.problem(
                stopped.stream().map(entryDevice -> entryDevice.entry().name()).collect(Collectors.joining(", ")),
                failure.step().description + ": " + failure.reason(),
                fix(failure, stopped)));
        if (outcomes.entrySet().stream()
                .anyMatch(tried -> tried.getKey().isOnScif()
                        && tried.getValue() instanceof Passed passed
                        && !passed.isProxied())) {
            report.skipped(
                    "peers on scif0",
                    "not checked; "
                            + Settings.current()
                                    .path(Setting.JDAPL_SCIF_DIR)
                                    .map(directory -> "a peer's JDAPL_SCIF_DIR must be the directory that is "
                                            + directory + " here")
                                    .orElse(
                                            "a peer must run as this user in this network namespace, with JDAPL_SCIF_DIR unset"));
        }
    }

    private void reportPassed(EntryDevice entryDevice, Passed passed) {
        String name = entryDevice.entry().name();
        report.ok(
                name,
                "connected; sent, wrote and read " + LoopbackCheck.BYTES + " bytes each, and verified the data"
                        + (passed.isProxied() ? ", through the proxy with the locality " + passed.locality() : ""));
        if (passed.onLoopback()) {
            report.warning(
                    name,
                    "the adapter's address is either on the loopback interface, so that no other host"
                            + " can connect to it, or a link-local IPv6 address, which is not routable",
                    entryDevice.isScm()
                            ? "set DAPL_SCM_NETDEV to a network interface or an IP address that the other hosts can reach"
                            : correct(entryDevice));
        }
    }

    /** Gives advice only for a condition that holds, and otherwise says where to learn more. */
    private String fix(Failed failure, List<EntryDevice> stopped) {
        if (failure.step() == Step.START) {
            return "correct the error that the JVM printed on standard error; a --class-path must have"
                    + " jdapl's jars and their dependencies";
        }
        String reason = failure.reason();
        Matcher setting = SETTING.matcher(reason);
        if (failure.type() == ReturnType.INVALID_PARAMETER && setting.find()) {
            return "correct " + setting.group() + ", or unset it";
        }
        if (reason.contains("ulimit -l")) {
            return HostChecks.RAISE_LIMIT;
        }
        boolean usesTcp = failure.step() == Step.CONNECT || reason.contains("127.0.0.1");
        if (stopped.stream().anyMatch(EntryDevice::isScm) && usesTcp && !host.isLoopbackUp()) {
            return "run 'ip link set lo up': the loopback interface is down, and the connection manager"
                    + " scm needs it to connect two processes on one host";
        }
        boolean several = stopped.size() > 1;
        String lines = stopped.stream()
                .map(entryDevice -> entryDevice.entry().source())
                .collect(Collectors.joining(", "));
        if (failure.step() == Step.OPEN && failure.type() == ReturnType.MODEL_NOT_SUPPORTED) {
            return "use another entry, and delete " + (several ? "these" : "this one") + " from " + lines;
        }
        if (failure.step() == Step.OPEN && failure.type() != null) {
            return (report.problems() > 0 ? "start with the fixes above, then " : "")
                    + "correct the cause that the message above gives; "
                    + (several ? "the entries are at " : "the entry is at ")
                    + lines;
        }
        return "to learn more, run the doctor again with DAPL_DBG_TYPE=0xb, which logs each step of a connection"
                + (stopped.stream().allMatch(entryDevice -> entryDevice.device() == null)
                        ? ""
                        : ", and look for the driver's messages in 'dmesg'");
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
