package org.jdapl.tools.info;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.registry.Registry;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.Json;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.doctor.HostInfo;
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
        description = "Lists the entries of dat.conf, each with whether it opens or why not.")
public final class InfoCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Option(names = "--names", description = "Print just the names, a line each, in order. Opens nothing.")
    boolean names;

    @Option(names = "-P", paramLabel = "NAME", description = "Print the attributes of this entry.")
    @Nullable
    String entry;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Option(names = "--generate", description = "Print a dat.conf for this machine's devices. Opens nothing.")
    boolean generate;

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() {
        if (names && entry != null) {
            throw new ParameterException(command.commandLine(), "give --names or -P, not both");
        }
        if (generate) {
            if (names || json || entry != null) {
                throw new ParameterException(command.commandLine(), "--generate takes no other option");
            }
            Text.printLines(command.commandLine().getOut(), ConfGenerator.of(new HostInfo().devices()));
            return ExitCode.OK;
        }
        Registry registry = Registry.load();
        registry.problems().forEach(problem -> ErrorReport.note(command, problem.toString()));
        if (entry != null) {
            try (InterfaceAdapter adapter = registry.open(entry)) {
                AttributesReport report = new AttributesReport(adapter);
                print(report::json, report::lines);
            }
        } else if (names) {
            List<String> all =
                    registry.entries().stream().map(RegistryEntry::name).toList();
            print(() -> new Json().put("names", all), () -> all);
        } else {
            EntryListing listing = new EntryListing(registry);
            print(listing::json, listing::lines);
        }
        return ExitCode.OK;
    }

    private void print(Supplier<Json> object, Supplier<List<String>> lines) {
        Text.printLines(
                command.commandLine().getOut(), json ? List.of(object.get().toString()) : lines.get());
    }
}
