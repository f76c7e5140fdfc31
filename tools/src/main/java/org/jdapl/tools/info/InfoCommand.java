package org.jdapl.tools.info;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.registry.Registry;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.Json;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.doctor.HostInfo;
import org.jdapl.tools.doctor.ProxyWatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Shows the registry, or one adapter. */
@Command(
        name = "info",
        sortOptions = false,
        description = {
            "Lists the entries of dat.conf that can be opened on this machine.",
            "",
            "The command opens each entry to find out whether it is usable. RDMA cards are listed first,"
                    + " starting with the card nearest to this process's CPUs. Pass an entry's name to Dat.open,"
                    + " or to the other commands with -P (-D for dapltest).",
            ""
        },
        footer = {
            "",
            "An entry is a line of dat.conf. It gives a name to a device and a connection manager (scm,"
                    + " cma, ucm or mcm). The entries on the device scif0 use shared memory, so they need no RDMA"
                    + " (remote direct memory access) card. To read another file, set DAT_OVERRIDE to its path.",
            "",
            "Examples:",
            "  jdapl info --all                  # also show why entries are unusable",
            "  jdapl info -P ofa-v2-scif0-m      # show the attributes of one entry",
            "  jdapl info --generate > dat.conf  # write entries for this machine"
        })
public final class InfoCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Option(names = "--all", description = "Also list the entries that cannot be opened, each with the reason.")
    boolean all;

    @Option(names = "--names", description = "Print only the names of all entries, one per line, without opening them.")
    boolean names;

    @Option(
            names = "-P",
            paramLabel = "NAME",
            description = "Print the address, limits and capabilities of this entry.")
    @Nullable
    String entry;

    @Option(names = "--json", description = "Print the result as one JSON object.")
    boolean json;

    @Option(
            names = "--generate",
            description = "Print a dat.conf for this machine's devices, without opening them. Takes no other option.")
    boolean generate;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "The time limit for opening each entry (default: 120).")
    Duration timeout = Duration.ofMinutes(2);

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() throws InterruptedException {
        ErrorReport.requirePositive(command, "--timeout", timeout);
        if (all && entry != null) {
            throw new ParameterException(command.commandLine(), "give --all or -P, not both");
        }
        if (names && entry != null) {
            throw new ParameterException(command.commandLine(), "give --names or -P, not both");
        }
        if (generate) {
            if (command.commandLine().getParseResult().matchedOptionsSet().size() > 1) {
                throw new ParameterException(command.commandLine(), "--generate takes no other option");
            }
            Text.printLines(command.commandLine().getOut(), ConfGenerator.of(new HostInfo().devices()));
            return ExitCode.OK;
        }
        Registry registry = Registry.load();
        registry.problems().forEach(problem -> ErrorReport.note(command, problem.toString()));
        if (names) {
            List<String> list =
                    registry.entries().stream().map(RegistryEntry::name).toList();
            print(() -> new Json().put("names", list), () -> list);
            return ExitCode.OK;
        }
        try (ProxyWatch proxy = new ProxyWatch()) {
            TimedOpen opener = new TimedOpen(registry, proxy, timeout);
            if (entry != null) {
                AttributesReport report = opener.read(entry, AttributesReport::new);
                print(report::json, report::lines);
            } else {
                EntryListing listing = new EntryListing(registry, opener);
                print(listing::json, () -> listing.lines(all));
            }
        }
        return ExitCode.OK;
    }

    private void print(Supplier<Json> object, Supplier<List<String>> lines) {
        Text.printLines(
                command.commandLine().getOut(), json ? List.of(object.get().toString()) : lines.get());
    }
}
