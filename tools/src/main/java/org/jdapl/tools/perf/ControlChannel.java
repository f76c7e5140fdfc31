package org.jdapl.tools.perf;

import java.nio.ByteBuffer;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tools.perf.workload.PerfConnection;

/**
 * Carries the letters that frame each pass, by RDMA write, so that the tests have the receives to themselves. The
 * sides take turns.
 *
 * <pre>
 * three numbers (8 each) | count of letters (1)
 * </pre>
 */
public final class ControlChannel {
    public static final int BYTES = 256;

    private static final int COUNT = 3 * Long.BYTES;
    private static final int LETTER_BYTES = COUNT + 1;
    private static final int OUTGOING = BYTES / 2;

    private final PerfConnection channel;
    private final LocalMemoryRegion memory;
    private final ByteBuffer letters;
    private byte sent;
    private byte received;

    ControlChannel(PerfConnection channel) {
        this.channel = channel;
        memory = channel.buffers.mailbox;
        letters = memory.view(0, BYTES);
    }

    /** Sends a letter that says only "your turn". */
    void signal() throws InterruptedException {
        send(0, 0, 0);
    }

    void send(long first, long second, long third) throws InterruptedException {
        letters.putLong(OUTGOING, first)
                .putLong(OUTGOING + Long.BYTES, second)
                .putLong(OUTGOING + 2 * Long.BYTES, third)
                .put(OUTGOING + COUNT, ++sent);
        channel.writeMail(OUTGOING, LETTER_BYTES);
    }

    void await() throws InterruptedException {
        byte old = received++;
        channel.awaitChange(memory, COUNT, old, received);
    }

    /** Returns a number of the last letter that came, counted from 0. */
    long number(int index) {
        return letters.getLong(index * Long.BYTES);
    }
}
