package org.jdapl.tools.doctor;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.text.ConfText;
import org.jdapl.internal.value.Values;
import org.jdapl.registry.Problem;
import org.jdapl.registry.Registry;
import org.jdapl.tools.cli.Text;
import org.jspecify.annotations.Nullable;

/** Decides which checks the doctor runs, and in which order. */
final class CheckRunner {
    private static final String CONF = "dat.conf";

    private final HostInfo host;
    private final CheckReport report;
    private final EntryChecks entries;
    private final List<RdmaDevice> devices;

    CheckRunner(HostInfo host, CheckReport report, LoopbackCheck loopback, boolean proxyAnswers) {
        this.host = host;
        this.report = report;
        entries = new EntryChecks(host, report, loopback, proxyAnswers);
        devices = host.devices();
    }

    void checkAll(Supplier<Registry> loader) throws InterruptedException {
        Registry registry = load(loader, true);
        JffiCheck.run(host, report);
        List<EntryDevice> all = registry == null
                ? List.of()
                : List.copyOf(entryDevices(registry).values());
        entries.tryAll(all);
        checkDevices(devices, true);
        if (registry != null) {
            entries.reportAll(all, devices);
        }
    }

    /** Checks only what this entry depends on. */
    void checkEntry(Supplier<Registry> loader, String name) throws InterruptedException {
        Registry registry = load(loader, false);
        if (registry == null) {
            return;
        }
        // The registry, too, finds a name that still has its quotes or its line end.
        Map<String, EntryDevice> byName = entryDevices(registry);
        String cleaned = ConfText.clean(name);
        EntryDevice entryDevice = byName.get(byName.containsKey(cleaned) ? cleaned : Values.text(cleaned));
        if (entryDevice == null) {
            report.problem(
                    name,
                    whyUnlisted(registry, name),
                    "choose a name that 'jdapl info --names' lists; " + EntryChecks.GENERATE);
            return;
        }
        JffiCheck.run(host, report);
        entries.tryOne(entryDevice);
        RdmaDevice device = entryDevice.device();
        if (device != null) {
            checkDevices(List.of(device), entryDevice.isCma());
        }
        entries.reportOne(entryDevice);
    }

    /** A client of the proxy needs no library, device file or locked memory. */
    private void checkDevices(List<RdmaDevice> wanted, boolean cma) {
        if (entries.proxyHoldsTheDevices()) {
            report.skipped("devices", "not checked, because the proxy opens the devices for this process");
        } else {
            new HostChecks(host, report).run(wanted, cma);
        }
    }

    private @Nullable Registry load(Supplier<Registry> loader, boolean everyLineCounts) {
        Registry registry;
        try {
            registry = loader.get();
        } catch (DatException e) {
            report.problem(
                    CONF,
                    Text.explain(e),
                    "make sure that the file exists and that this user can read it; " + EntryChecks.GENERATE);
            return null;
        }
        report.ok(
                CONF,
                CheckReport.count(registry.entries().size(), "entry", "entries") + " from "
                        + String.join(" and ", registry.sources()));
        for (Problem problem : registry.problems()) {
            report.fault(
                    everyLineCounts,
                    CONF,
                    problem.toString(),
                    problem.line() == 0
                            ? "make " + problem.file() + " a file that this user can read"
                            : "correct or delete that line; a valid line looks like this: NAME u2.0 nonthreadsafe"
                                    + " default libdaploscm.so.2 dapl.2.0 \"DEVICE PORT\" \"\"");
        }
        return registry;
    }

    /** Returns, for each name, the line that opening it starts from. */
    private Map<String, EntryDevice> entryDevices(Registry registry) {
        Map<String, EntryDevice> byName = new LinkedHashMap<>();
        for (RegistryEntry entry : registry.entries()) {
            byName.merge(
                    entry.name(),
                    EntryDevice.of(entry, host, devices),
                    (first, later) -> EntryDevice.isDat20(first.entry()) ? first : later);
        }
        return byName;
    }

    /** The registry knows whether the line is malformed, turned off or missing, and the nearest names. */
    private static String whyUnlisted(Registry registry, String name) {
        try {
            registry.query(name);
            return "no entry has exactly this name";
        } catch (DatException e) {
            return Text.explain(e);
        }
    }
}
