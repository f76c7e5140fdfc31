package org.jdapl.tools.dapltest;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.registry.Registry;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.HelpText;
import org.jdapl.tools.dapltest.run.DapltestOutput;
import org.jdapl.tools.dapltest.run.TestSide;
import org.jdapl.tools.dapltest.server.DapltestServer;
import org.jdapl.tools.dapltest.wire.ClientFlags;
import org.jdapl.tools.dapltest.wire.TestRequest;
import org.jdapl.tools.dapltest.wire.TransactionRequest;
import org.jdapl.tools.pair.PairOptions;
import org.jdapl.tools.pair.RoleOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Runs the server, a client or the limit test of dapltest. */
@Command(
        name = "dapltest",
        sortOptions = false,
        abbreviateSynopsis = true,
        preprocessor = DapltestArguments.class,
        description = {
            "Tests an RDMA network with many threads, connections and mixed operations.",
            "",
            "Start one server, and run any number of clients against it. Each client chooses its own"
                    + " test with -T. Either side may be C DAPL's dapltest. An option marked T, P, Q or L applies"
                    + " only to those tests.",
            ""
        },
        footer = {
            "",
            "The transaction test (T) takes up to 100 operations, each of this form:",
            "  client|server SR|RW|RR [SEGMENT_SIZE [SEGMENTS]] [-f]",
            "The first word is the side that posts the operation. SR is a send, RW an RDMA write and RR"
                    + " an RDMA read. A segment is one piece of the local buffer; the default is one segment of"
                    + " 4096 bytes. The list needs a 'client SR' and a 'server SR', which keep the two sides in"
                    + " step; -V adds both. With -f on a 'client SR' and on a later 'server SR', the client takes"
                    + " the completion of its send only after the server's message has arrived.",
            "",
            "The performance test (P) takes one operation, which the client posts:",
            "  RW|RR [SEGMENT_SIZE [SEGMENTS]]",
            "",
            "The limit test (L) takes the limits to find (default: all):",
            "  limit_ia   open adapters           limit_rsp       reserved service points",
            "  limit_pz   protection zones        limit_psp       public service points",
            "  limit_cno  notification objects    limit_lmr       memory regions",
            "  limit_evd  event dispatchers       limit_rpost     receives on one endpoint",
            "  limit_ep   endpoints               limit_size_lmr  size of a memory region",
            "",
            HelpText.ENTRY,
            "",
            HelpText.VALUES,
            "",
            "Examples:",
            "  jdapl dapltest --pair                     # a sample transaction test",
            "  jdapl dapltest -T S                       # a server for the next lines",
            "  jdapl dapltest -T T -s localhost -t 2 -w 4 -V client RW 4096 2 server RR",
            "  jdapl dapltest -T P -s localhost RW 64K   # time RDMA writes of 64 KiB",
            "  jdapl dapltest -T Q -s localhost          # stop the server"
        })
public final class DapltestCommand implements Callable<Integer> {
    private static final String LIMIT_RULE = "*".repeat(70);

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    PairOptions pair = new PairOptions();

    @Mixin
    DapltestOptions options = new DapltestOptions();

    @Mixin
    HelpOption help = new HelpOption();

    /** The arguments with a script file's words in place, since a pair's sides may be unable to read that file again. */
    List<String> expandedArguments = List.of();

    @Override
    public Integer call() throws InterruptedException {
        options.validate();
        DapltestOutput output = new DapltestOutput(command, options.debug);
        if (options.test == DapltestOptions.Test.S) {
            return runServer(output, qualifier());
        }
        if (options.test == DapltestOptions.Test.L) {
            return findLimits(output);
        }
        if (options.server != null) {
            pair.requireNoPair("-s");
        } else if (!pair.isPair()) {
            throw options.usageError("-T " + options.test + " needs the server's host (-s HOST), or --pair");
        }
        TestRequest request = options.request();
        int qualifier = qualifier();
        return pair.run(
                Stream.concat(Stream.of(command.name()), expandedArguments.stream())
                        .toList(),
                () -> pair.isPairedServer() ? runServer(output, qualifier) : runClient(output, qualifier, request));
    }

    private int runServer(DapltestOutput output, int qualifier) throws InterruptedException {
        try (InterfaceAdapter adapter = open(Registry.load(), output)) {
            DapltestServer server = new DapltestServer(
                    new TestSide(adapter, true, options.timeout, output), qualifier, options.maxMemory);
            pair.announce(adapter.address().toString(), server.qualifier());
            if (pair.isPairedServer()) {
                server.serveOne();
            } else {
                server.serveAll();
            }
        }
        return ExitCode.OK;
    }

    private int runClient(DapltestOutput output, int qualifier, TestRequest request) throws InterruptedException {
        if (request instanceof TransactionRequest transaction && transaction.validates()) {
            TransactionRequest.FOR_VALIDATION.forEach(added -> output.say(
                    "NOTE: Adding OP \"" + (added.byServer() ? "server" : "client") + " SR\" - for validation"));
        }
        String server = pair.announcedLocation()
                .orElseGet(() -> Objects.requireNonNull(options.server).host());
        try (InterfaceAdapter adapter = open(Registry.load(), output)) {
            new DapltestClient(
                            new TestSide(adapter, false, options.timeout, output),
                            new ClientFlags(server, adapter.name(), options.quality(), options.debug, qualifier))
                    .run(request, options.maxMemory);
        } finally {
            output.say("DT_cs_Client: ========== End of Work -- Client Exiting");
        }
        return ExitCode.OK;
    }

    private int findLimits(DapltestOutput output) {
        LimitSearch.Bounds bounds =
                new LimitSearch.Bounds(options.width, options.maximum(), options.maxMemory, qualifier());
        Set<Limit> limits = options.limits();
        Registry registry = Registry.load();
        String entry;
        try (InterfaceAdapter adapter = open(registry, output)) {
            entry = adapter.name();
        }
        for (Limit limit : limits) {
            output.say(LIMIT_RULE);
            output.say("Limitation Test                      " + limit);
            output.say("Description:  Test " + limit.description);
            try (LimitSearch search = new LimitSearch(() -> registry.open(entry), bounds)) {
                search.run(limit).forEach(output::say);
            }
            output.say(LIMIT_RULE);
        }
        return ExitCode.OK;
    }

    private int qualifier() {
        Integer given = pair.withPortOf("-s", options.server, "-n", options.qualifier);
        int qualifier = pair.announcedQualifier().orElse(pair.givenOr(given, DapltestOptions.DEFAULT_QUALIFIER));
        ErrorReport.requireRange(command, "-n", qualifier, options.server == null ? 0 : 1, Integer.MAX_VALUE);
        return qualifier;
    }

    /** The user is told of the fallback, because a test of shared memory says nothing about the fabric. */
    private InterfaceAdapter open(Registry registry, DapltestOutput output) {
        InterfaceAdapter adapter;
        try {
            adapter = registry.open(Objects.requireNonNullElse(options.entry, DapltestOptions.C_ENTRY));
        } catch (DatException e) {
            if (options.entry != null || e.type() != ReturnType.PROVIDER_NOT_FOUND) {
                throw e;
            }
            if (!pair.isPairedServer()) {
                output.note(DapltestOptions.C_ENTRY + " or its device is absent, so this run uses "
                        + RoleOptions.DEFAULT_ENTRY + " (shared memory); use -D to choose another entry");
            }
            adapter = registry.open(RoleOptions.DEFAULT_ENTRY);
        }
        adapter.attributes().named().forEach((name, value) -> output.trace(name + " = " + value));
        return adapter;
    }
}
