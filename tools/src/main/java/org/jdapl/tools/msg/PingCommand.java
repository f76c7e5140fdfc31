package org.jdapl.tools.msg;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.tools.cli.HelpText;
import org.jdapl.tools.cli.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures the round-trip time to a messenger. */
@Command(
        name = "ping",
        description = {
            "Prints the round-trip time to a messenger.",
            "",
            "The messenger can be 'jdapl msg listen', or any application that uses jdapl's messaging library.",
            ""
        },
        footer = {"", HelpText.ENTRY, "", "Example:", "  jdapl msg ping --count 5 localhost:7000"})
final class PingCommand implements Callable<Integer> {
    @Mixin
    MsgOptions options = new MsgOptions();

    @Parameters(paramLabel = "URI", description = "The messenger's address: a URI, or HOST:PORT.")
    String uri = "";

    @Option(names = "--count", paramLabel = "N", description = "Send N pings, one after another (default: 1).")
    long count = 1;

    @Override
    public Integer call() throws InterruptedException {
        options.requireCount(count);
        Contact contact = options.contact(uri);
        options.run(MessengerOptions.builder(), messenger -> {
            messenger.setPeer(MsgOptions.PEER, contact);
            for (long asked = 0; asked < count; asked++) {
                Duration time = MsgOptions.resultOf(messenger.ping(MsgOptions.PEER, options.timeout()));
                options.out().println(Text.format("%s answered in %.1f us", contact, (double) time.toNanos() / 1e3));
            }
        });
        return ExitCode.OK;
    }
}
