package org.jdapl.tools.doctor;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.registry.Problem;
import org.jdapl.registry.Registry;
import org.jspecify.annotations.Nullable;

/** One run of the doctor: which checks, in which order. */
final class CheckRunner {
    private static final String CONF = "dat.conf";

    private final HostInfo machine;
    private final CheckReport findings;
    private final Duration deadline;
    private final List<RdmaDevice> devices;

    CheckRunner(HostInfo machine, CheckReport findings, Duration deadline) {
        this.machine = machine;
        this.findings = findings;
        this.deadline = deadline;
        devices = machine.devices();
    }

    void ofEverything(Supplier<Registry> loader) throws InterruptedException {
        Registry registry = load(loader, true);
        JffiCheck.run(machine, findings);
        new HostChecks(machine, findings).run(devices, true);
        if (registry != null) {
            new EntryChecks(registry, findings, deadline)
                    .checkAll(List.copyOf(targets(registry).values()), devices);
        }
    }

    /** Checks only what this entry depends on. */
    void ofEntry(Supplier<Registry> loader, String name) throws InterruptedException {
        Registry registry = load(loader, false);
        if (registry == null) {
            return;
        }
        EntryDevice target = targets(registry).get(name);
        if (target == null) {
            findings.problem(
                    name, whyUnlisted(registry, name), "choose one of 'jdapl info --names'; " + EntryChecks.GENERATE);
            return;
        }
        JffiCheck.run(machine, findings);
        RdmaDevice device = target.device();
        if (device != null) {
            new HostChecks(machine, findings).run(List.of(device), target.isCma());
        }
        new EntryChecks(registry, findings, deadline).checkOne(target);
    }

    private @Nullable Registry load(Supplier<Registry> loader, boolean everyLineCounts) {
        Registry registry;
        try {
            registry = loader.get();
        } catch (DatException e) {
            findings.problem(
                    CONF,
                    String.valueOf(e.getMessage()),
                    "name a readable file, or unset DAT_OVERRIDE and jdapl.conf; " + EntryChecks.GENERATE);
            return null;
        }
        findings.ok(
                CONF,
                CheckReport.count(registry.entries().size(), "entry", "entries") + " from "
                        + String.join(" and ", registry.sources()));
        for (Problem problem : registry.problems()) {
            findings.fault(
                    everyLineCounts,
                    CONF,
                    problem.toString(),
                    problem.line() == 0
                            ? "make " + problem.file() + " a file that this user can read"
                            : "correct or delete that line; a good one is: NAME u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 \"DEVICE PORT\" \"\"");
        }
        return registry;
    }

    /** Returns, for each name, the line that opening it starts from. */
    private Map<String, EntryDevice> targets(Registry registry) {
        Map<String, EntryDevice> byName = new LinkedHashMap<>();
        for (RegistryEntry entry : registry.entries()) {
            byName.merge(
                    entry.name(),
                    EntryDevice.of(entry, machine, devices),
                    (first, later) -> EntryDevice.isDat20(first.entry()) ? first : later);
        }
        return byName;
    }

    /** The registry knows whether the line is malformed, turned off or missing, and the nearest names. */
    private static String whyUnlisted(Registry registry, String name) {
        String unlisted = "no entry has exactly this name";
        if (!name.matches("[!-~]*")) {
            // The registry forgives invisible characters, and might open an entry that nobody has vetted.
            return unlisted;
        }
        try {
            registry.open(name).close();
            return unlisted;
        } catch (DatException e) {
            return String.valueOf(e.getMessage());
        }
    }
}
