package org.jdapl.tools.msg;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.HelpText;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Writes the messages that other processes send to standard output. */
@Command(
        name = "listen",
        description = {
            "Receives messages, and writes them to standard output.",
            "",
            "The command first prints its address (a URI) on standard error. Pass that address to 'jdapl"
                    + " msg send' or 'jdapl msg ping'. Messages are written with no separator between them.",
            ""
        },
        footer = {"", HelpText.ENTRY, "", "Example:", "  jdapl msg listen --port 7000 --count 1 > received.bin"})
final class ListenCommand implements Callable<Integer> {
    /**
     * The JDK copies each write from the heap into a native buffer of the same size, so large messages are written in
     * parts.
     */
    private static final int STEP = 1 << 20;

    @Mixin
    MsgOptions options = new MsgOptions();

    @Option(
            names = "--tag",
            paramLabel = "N",
            description = "Receive only messages with this tag, a number that the sender chooses (default: 0)."
                    + " The sender of a message with another tag keeps waiting.")
    int tag;

    @Option(names = "--count", paramLabel = "N", description = "Exit after N messages (default: no limit).")
    long count = Long.MAX_VALUE;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "Also listen on this port, and print HOST:PORT instead of the URI. With a fixed"
                    + " port, the address stays the same after a restart. 0 picks a free port.")
    @Nullable
    Integer port;

    @Override
    public Integer call() throws InterruptedException {
        options.requireCount(count);
        if (port != null) {
            options.requirePort(port);
        }
        FileOutputStream out = new FileOutputStream(FileDescriptor.out);
        // With no room for unexpected messages, a send succeeds only if its message will be written.
        options.run(
                MessengerOptions.builder().maxUnexpectedBytes(0).maxMessageSize(Messenger.MAX_MESSAGE_SIZE),
                messenger -> {
                    options.err().println(port == null ? messenger.contact() : messenger.listen(port));
                    for (long written = 0; written < count; written++) {
                        write(
                                MsgOptions.resultOf(messenger.receive(tag))
                                        .payload()
                                        .array(),
                                out);
                    }
                });
        return ExitCode.OK;
    }

    private static void write(byte[] bytes, FileOutputStream out) {
        try {
            for (int done = 0; done < bytes.length; done += STEP) {
                out.write(bytes, done, Math.min(STEP, bytes.length - done));
            }
        } catch (IOException e) {
            throw new CommandException("cannot write to standard output", e);
        }
    }
}
