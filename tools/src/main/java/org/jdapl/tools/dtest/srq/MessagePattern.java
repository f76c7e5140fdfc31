package org.jdapl.tools.dtest.srq;

import java.nio.ByteBuffer;
import org.jdapl.tools.pair.DataPattern;

/**
 * Writes one side's messages, and checks its peer's.
 *
 * <pre>
 * 0       0x55 from the client, 0xaa from the server
 * 1-3     "jda" from jdapl; leftover memory from C
 * 4-7     the index of the connection, big-endian
 * 8-11    the sequence number on that connection, from 1, big-endian
 * 12-     from jdapl, bytes that follow from all the above; leftover memory from C
 * </pre>
 */
final class MessagePattern {
    static final int HEADER_BYTES = 12;

    private static final int CLIENT_MARK = 0x55;
    private static final int SERVER_MARK = 0xaa;
    private static final int SIGNATURE_BITS = 24;
    private static final int SIGNATURE_MASK = (1 << SIGNATURE_BITS) - 1;
    private static final int JDAPL_SIGNATURE = 'j' << 16 | 'd' << 8 | 'a';
    private static final int INDEX = 4;
    private static final int SEQUENCE = 8;

    private final int ownMark;
    private final int peerMark;
    private final ByteBuffer expected;
    private final int[] written;
    private final int[] checked;
    private boolean peerIsJdapl;

    /** The scratch buffer has the size of a message, and this object overwrites it. */
    MessagePattern(boolean server, int connections, ByteBuffer scratch) {
        ownMark = server ? SERVER_MARK : CLIENT_MARK;
        peerMark = server ? CLIENT_MARK : SERVER_MARK;
        expected = scratch;
        written = new int[connections];
        checked = new int[connections];
    }

    void writeNext(int connection, ByteBuffer message) {
        write(message, ownMark, connection, ++written[connection]);
    }

    /** Fails unless this is the peer's next message on a connection, and returns its sequence number. */
    int checkNext(int connection, ByteBuffer message) {
        int sequence = ++checked[connection];
        write(expected, peerMark, connection, sequence);
        peerIsJdapl |= (message.getInt(0) & SIGNATURE_MASK) == JDAPL_SIGNATURE;
        String what = "message " + Integer.toUnsignedString(sequence) + " of connection " + connection;
        if (peerIsJdapl) {
            DataPattern.requireEqual(what, expected, message, 0);
        } else {
            requireEqual(what, message, 0, 1);
            requireEqual(what, message, INDEX, HEADER_BYTES - INDEX);
        }
        return sequence;
    }

    private void requireEqual(String what, ByteBuffer message, int offset, int length) {
        DataPattern.requireEqual(what, expected.slice(offset, length), message.slice(offset, length), offset);
    }

    private static void write(ByteBuffer message, int mark, int connection, int sequence) {
        message.putInt(0, mark << SIGNATURE_BITS | JDAPL_SIGNATURE)
                .putInt(INDEX, connection)
                .putInt(SEQUENCE, sequence);
        long seed = (long) (mark << SIGNATURE_BITS | connection) << Integer.SIZE | Integer.toUnsignedLong(sequence);
        DataPattern.fillRandom(message.slice(HEADER_BYTES, message.limit() - HEADER_BYTES), seed);
    }
}
