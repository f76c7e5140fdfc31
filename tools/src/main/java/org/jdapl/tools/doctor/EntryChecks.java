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

/** Tries the entries whose devices are here, and sums up the others. */
final class EntryChecks {
    static final String GENERATE = "'jdapl info --generate' prints the entries for this machine";

    private static final Pattern SETTING = Pattern.compile("\\bJ?DAPL_[A-Z_]+");

    private final Registry registry;
    private final CheckReport findings;
    private final Duration deadline;

    EntryChecks(Registry registry, CheckReport findings, Duration deadline) {
        this.registry = registry;
        this.findings = findings;
        this.deadline = deadline;
    }

    void checkAll(List<EntryDevice> targets, List<RdmaDevice> devices) throws InterruptedException {
        List<EntryDevice> present = having(State.PRESENT, targets);
        tryEach(present);
        sumUp(having(State.ABSENT, targets), "for devices, ports or interfaces that are not here", EntryDevice::word);
        sumUp(
                having(State.PORT_DOWN, targets),
                "for ports that are not active",
                target -> target.entry().name());
        sumUp(
                having(State.OTHER_VERSION, targets),
                "for other versions of DAT than 2.0",
                target -> target.entry().name());
        targets.forEach(target -> explainUntried(target, false));
        for (RdmaDevice device : devices) {
            if (device.kind() != RdmaDevice.Kind.OTHER
                    && targets.stream()
                            .map(EntryDevice::device)
                            .noneMatch(named -> named != null && named.name().equals(device.name()))) {
                findings.warning(device.name(), "no entry names this device", "add some to dat.conf; " + GENERATE);
            }
        }
        if (present.isEmpty()) {
            findings.problem("entries", "none can be used on this machine", GENERATE + ", scif0's among them");
        }
    }

    void checkOne(EntryDevice target) throws InterruptedException {
        if (target.isCma() && target.state() == State.ABSENT) {
            // Not opened, because the word may be a host's name.
            findings.problem(
                    target.entry().name(),
                    "'" + target.word() + "' is no interface or address of an RDMA device here",
                    correct(target));
        } else if (!explainUntried(target, true)) {
            tryEach(List.of(target));
        }
    }

    /** Returns whether there was anything to say. */
    private boolean explainUntried(EntryDevice target, boolean serious) {
        String name = target.entry().name();
        if (target.state() == State.NO_ADDRESS) {
            findings.fault(
                    serious,
                    name,
                    target.word() + " has no IPv4 address, which cma needs",
                    "'ip address add ADDRESS/PREFIX dev " + target.word() + "'");
        } else if (target.state() == State.HOST_NAME) {
            findings.fault(
                    serious,
                    name,
                    "not tried, since it names the host " + target.word() + " and the doctor looks up no host",
                    "name the interface or its address in field 7 of "
                            + target.entry().source());
        } else {
            return false;
        }
        return true;
    }

    private void tryEach(List<EntryDevice> targets) throws InterruptedException {
        // One cause often stops many entries, and is told once.
        Map<CheckFailure, List<EntryDevice>> failed = new LinkedHashMap<>();
        for (EntryDevice target : targets) {
            String name = target.entry().name();
            new LoopbackCheck(() -> registry.open(name), deadline)
                    .run()
                    .ifPresentOrElse(
                            setback -> failed.computeIfAbsent(setback, first -> new ArrayList<>())
                                    .add(target),
                            () -> findings.ok(
                                    name,
                                    "connected; sent, wrote and read " + LoopbackCheck.BYTES + " checked bytes each"));
        }
        failed.forEach((setback, stopped) -> findings.problem(
                stopped.stream().map(target -> target.entry().name()).collect(Collectors.joining(", ")),
                setback.step().doing + ": " + setback.reason(),
                fix(setback, stopped.get(0))));
    }

    private static String fix(CheckFailure setback, EntryDevice target) {
        String reason = setback.reason();
        Matcher setting = SETTING.matcher(reason);
        if (setback.type() == ReturnType.INVALID_PARAMETER && setting.find()) {
            return "correct " + setting.group() + ", or unset it";
        }
        if (reason.contains("ulimit -l")) {
            return HostChecks.RAISE_LIMIT;
        }
        return switch (setback.step()) {
            case OPEN -> howToOpen(setback, target);
            case REGISTER -> "free some memory or file descriptors, and see what the driver says in dmesg";
            case CONNECT ->
                "let this machine reach its own addresses: lo must be up, and a firewall must pass"
                        + " TCP for scm (DAPL_SCM_NETDEV picks its interface) and UDP port 4791 for Soft-RoCE";
            case SEND, RDMA, CLOSE ->
                target.device() == null
                        ? "this is a fault in the provider: report it, with this output"
                        : "see what the driver says in dmesg; on RoCE, try another GID with JDAPL_GID_INDEX, and let a firewall pass UDP port 4791";
        };
    }

    private static String howToOpen(CheckFailure setback, EntryDevice target) {
        if (setback.type() == null) {
            return "see what the driver says in dmesg";
        }
        String advice = "start with any fix above, then put right what this message names";
        boolean lineMayBeWrong = setback.type() == ReturnType.PROVIDER_NOT_FOUND && target.device() == null;
        return lineMayBeWrong ? advice + "; or " + correct(target) : advice;
    }

    private static String correct(EntryDevice target) {
        return "correct " + target.entry().source() + " (" + GENERATE + ")";
    }

    private void sumUp(List<EntryDevice> targets, String why, Function<EntryDevice, String> label) {
        if (!targets.isEmpty()) {
            findings.skipped(
                    CheckReport.count(targets.size(), "entry", "entries") + " " + why,
                    targets.stream().map(label).distinct().collect(Collectors.joining(", ")));
        }
    }

    private static List<EntryDevice> having(State state, List<EntryDevice> targets) {
        return targets.stream().filter(target -> target.state() == state).toList();
    }
}
