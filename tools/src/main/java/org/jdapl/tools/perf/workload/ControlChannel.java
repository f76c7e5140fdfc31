package org.jdapl.tools.perf.workload;

import java.nio.ByteBuffer;
import org.jdapl.dat.LocalMemoryRegion;

/**
 * Carries the control messages that start and end each pass. The messages travel by RDMA write, so that the workloads
 * have the receive queue to themselves. The two sides send alternately.
 *
 * <pre>
 * three numbers (8 bytes each) | sequence number (1 byte)
 * </pre>
 */
public final class ControlChannel {
    static final int BYTES = 256;

    private static final int COUNT = 3 * Long.BYTES;
    private static final int MESSAGE_BYTES = COUNT + 1;
    private static final int OUTGOING = BYTES / 2;

    private final PerfConnection connection;
    private final LocalMemoryRegion memory;
    private final ByteBuffer messages;
    private byte sent;
    private byte received;

    public ControlChannel(PerfConnection connection) {
        this.connection = connection;
        memory = connection.buffers().control;
        messages = memory.view(0, BYTES);
    }

    /** Sends a message without content, which only lets the peer continue. */
    public void signal() throws InterruptedException {
        send(0, 0, 0);
    }

    public void send(long first, long second, long third) throws InterruptedException {
        messages.putLong(OUTGOING, first)
                .putLong(OUTGOING + Long.BYTES, second)
                .putLong(OUTGOING + 2 * Long.BYTES, third)
                .put(OUTGOING + COUNT, ++sent);
        connection.writeControl(OUTGOING, MESSAGE_BYTES);
    }

    public void await() throws InterruptedException {
        byte old = received++;
        connection.awaitChange(memory, COUNT, old, received);
    }

    /** Returns one of the three numbers in the last message received. The first has the index 0. */
    public long number(int index) {
        return messages.getLong(index * Long.BYTES);
    }
}
