package org.jdapl.tools.perf;

import java.nio.ByteBuffer;
import org.jdapl.dat.LocalMemoryRegion;

/**
 * Carries the letters that frame each pass, by RDMA write, so that the tests have the receives to themselves. The
 * sides take turns.
 *
 * <pre>
 * first number (8) | second number (8) | count of letters (1)
 * </pre>
 */
final class Mailbox {
    static final int BYTES = 256;

    private static final int FIRST = 0;
    private static final int SECOND = 8;
    private static final int COUNT = 16;
    private static final int LETTER_BYTES = 17;
    private static final int OUTGOING = BYTES / 2;

    private final Channel channel;
    private final LocalMemoryRegion memory;
    private final ByteBuffer letters;
    private byte sent;
    private byte received;

    Mailbox(Channel channel) {
        this.channel = channel;
        memory = channel.mailbox;
        letters = memory.view(0, BYTES);
    }

    /** Sends a letter that says only "your turn". */
    void signal() throws InterruptedException {
        send(0, 0);
    }

    void send(long first, long second) throws InterruptedException {
        letters.putLong(OUTGOING + FIRST, first)
                .putLong(OUTGOING + SECOND, second)
                .put(OUTGOING + COUNT, ++sent);
        channel.writeMail(OUTGOING, LETTER_BYTES);
    }

    void await() throws InterruptedException {
        channel.awaitCount(memory, COUNT, ++received);
    }

    long first() {
        return letters.getLong(FIRST);
    }

    long second() {
        return letters.getLong(SECOND);
    }
}
