package org.jdapl.tools.msg;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.HelpText;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sends standard input as one message. */
@Command(
        name = "send",
        description = {
            "Sends standard input as one message.",
            "",
            "The input can be up to 1 GiB long. The command waits until the listener has received the message.",
            ""
        },
        footer = {"", HelpText.ENTRY, "", "Example:", "  echo hello | jdapl msg send localhost:7000"})
final class SendCommand implements Callable<Integer> {
    private static final int PIECE = 256 << 10;

    @Mixin
    MsgOptions options = new MsgOptions();

    @Parameters(paramLabel = "URI", description = "The address that 'jdapl msg listen' printed: a URI, or HOST:PORT.")
    String uri = "";

    @Option(
            names = "--tag",
            paramLabel = "N",
            description = "The message's tag (default: 0). If the listener has another --tag, the command"
                    + " keeps waiting.")
    int tag;

    @Override
    public Integer call() throws InterruptedException {
        Contact contact = options.contact(uri);
        options.run(MessengerOptions.builder(), messenger -> {
            messenger.setPeer(MsgOptions.PEER, contact);
            MsgOptions.resultOf(messenger.send(MsgOptions.PEER, tag, readInput()));
        });
        return ExitCode.OK;
    }

    private static ByteBuffer[] readInput() {
        List<ByteBuffer> pieces = new ArrayList<>();
        try {
            for (byte[] piece = System.in.readNBytes(PIECE); piece.length > 0; piece = System.in.readNBytes(PIECE)) {
                if (pieces.size() == Messenger.MAX_MESSAGE_SIZE / PIECE) {
                    throw new CommandException("the input is longer than the maximum message size of "
                            + Messenger.MAX_MESSAGE_SIZE + " bytes");
                }
                pieces.add(ByteBuffer.wrap(piece));
            }
        } catch (IOException e) {
            throw new CommandException("cannot read standard input", e);
        } catch (OutOfMemoryError e) {
            pieces.clear();
            throw new CommandException("the input does not fit the heap of "
                    + (Runtime.getRuntime().maxMemory() >> 20) + " MiB (" + e.getMessage()
                    + "); raise the heap size with -Xmx in JDAPL_JAVA_OPTS");
        }
        return pieces.toArray(ByteBuffer[]::new);
    }
}
