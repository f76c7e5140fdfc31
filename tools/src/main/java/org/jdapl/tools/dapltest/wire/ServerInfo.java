package org.jdapl.tools.dapltest.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;

/**
 * The answer of a server (C's {@code Server_Info}). C's protocol has no refusal, so ours is an answer of version 0, at
 * which C's client gives up. A mark and the reason follow C's 12 bytes.
 */
public final class ServerInfo {
    private static final int C_BYTES = 12;

    /** The last character is the version of the refusal. */
    private static final byte[] REFUSAL = "jdaplNO1".getBytes(StandardCharsets.US_ASCII);

    private static final int REASON = C_BYTES + REFUSAL.length;

    private ServerInfo() {}

    /** Tells the client where its first data connection finds a service point. */
    public static ByteBuffer accept(long firstQualifier) {
        return WireFields.withHeader().putInt((int) firstQualifier);
    }

    public static ByteBuffer refuse(String reason) {
        ByteBuffer message =
                WireFields.withHeader().putInt(0, 0).position(C_BYTES).put(REFUSAL);
        WireFields.putText(message, reason, message.remaining());
        return message;
    }

    /** Returns the first data qualifier, or throws a {@link CommandException} if the test cannot run. */
    public static long decode(byte[] message) {
        if (WireFields.wrap(message).getInt() == 0
                && Arrays.equals(message, C_BYTES, REASON, REFUSAL, 0, REFUSAL.length)) {
            throw new CommandException("the server refuses the test: "
                    + Text.beforeNul(Arrays.copyOfRange(message, REASON, message.length)));
        }
        return Integer.toUnsignedLong(WireFields.afterHeader(message, "server").getInt());
    }
}
