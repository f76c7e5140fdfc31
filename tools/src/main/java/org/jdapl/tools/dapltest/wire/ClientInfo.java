package org.jdapl.tools.dapltest.wire;

import java.nio.ByteBuffer;
import org.jdapl.tools.cli.CommandException;

/** The first message of a client (C's {@code Client_Info}), which says what kind of request follows. */
public final class ClientInfo {
    private static final int TRANSACTION = 1;
    private static final int PERFORMANCE = 2;
    private static final int QUIT = 4;

    private ClientInfo() {}

    public static ByteBuffer encode(TestRequest request) {
        int test = request instanceof TransactionRequest
                ? TRANSACTION
                : request instanceof PerformanceRequest ? PERFORMANCE : QUIT;
        return WireFields.withHeader().putInt(test).putInt(request.connections());
    }

    /** Decodes both messages of a client, and throws a {@link CommandException} that names what is wrong with them. */
    public static TestRequest decode(byte[] info, byte[] request) {
        int test = WireFields.afterHeader(info, "client").getInt();
        return switch (test) {
            case TRANSACTION -> TransactionRequest.decode(request);
            case PERFORMANCE -> PerformanceRequest.decode(request);
            case QUIT -> new QuitRequest();
            default ->
                throw new CommandException(
                        "the client asks for test type " + Integer.toUnsignedString(test) + ", which is unknown");
        };
    }
}
