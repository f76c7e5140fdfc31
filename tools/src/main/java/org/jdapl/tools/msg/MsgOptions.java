package org.jdapl.tools.msg;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.internal.value.Values;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.pair.RoleOptions;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that all three commands have, and the messenger that they open. */
final class MsgOptions {
    /** The local name for the messenger at the given URI. */
    static final String PEER = "listener";

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec command;

    @Option(names = "-P", paramLabel = "NAME", description = "The dat.conf entry to open (default: ${DEFAULT-VALUE}).")
    String entry = RoleOptions.DEFAULT_ENTRY;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "Give up on another messenger that does not answer for this long (default: 10).")
    Duration timeout = Duration.ofSeconds(10);

    @Mixin
    HelpOption help = new HelpOption();

    interface Work {
        void with(Messenger messenger) throws InterruptedException;
    }

    PrintWriter out() {
        return command.commandLine().getOut();
    }

    PrintWriter err() {
        return command.commandLine().getErr();
    }

    void requireCount(long count) {
        ErrorReport.requireRange(command, "--count", count, 1, Long.MAX_VALUE);
    }

    void requirePort(int port) {
        ErrorReport.requireRange(command, "--port", port, 0, 0xffff);
    }

    Duration timeout() {
        if (timeout.toMillis() < 100 || timeout.compareTo(Duration.ofDays(1)) > 0) {
            throw new ParameterException(command.commandLine(), "--timeout must be from 0.1 to 86400 seconds");
        }
        return timeout;
    }

    Contact contact(String uri) {
        try {
            return Contact.of(Values.text(uri));
        } catch (DatException e) {
            throw new ParameterException(command.commandLine(), e.getMessage(), e);
        }
    }

    void run(MessengerOptions.Builder options, Work work) throws InterruptedException {
        options.peerTimeout(timeout());
        try (InterfaceAdapter adapter = Dat.open(entry);
                Messenger messenger = Messenger.open(adapter, "msg-" + UUID.randomUUID(), options.build())) {
            work.with(messenger);
        }
    }

    static <T> T resultOf(CompletableFuture<T> future) throws InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof DatException known ? known : new IllegalStateException(e);
        }
    }
}
