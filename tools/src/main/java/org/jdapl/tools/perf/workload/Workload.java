package org.jdapl.tools.perf.workload;

import java.util.stream.LongStream;
import org.jdapl.tools.pair.DataPattern;
import org.jdapl.tools.perf.Iteration;
import org.jdapl.tools.perf.TestKind;

/**
 * The two halves of a test. A process uses one subclass, so the JIT compiler inlines the steps.
 *
 * <p>Steps run in short chunks, each a call of its own. The warm-up thus compiles the very methods that are measured,
 * where one long loop would be replaced on the stack in the middle of the measurement.
 */
public abstract class Workload {
    public static final int CHUNK = 64;

    final PerfConnection channel;

    Workload(PerfConnection channel) {
        this.channel = channel;
    }

    /** The client's part of one step. The last of a pass returns only once all data has arrived. */
    public abstract void step(boolean last) throws InterruptedException;

    /** The server's part of one step. RDMA needs none. */
    void answer() throws InterruptedException {}

    /** Gives both sides the same new data to send, and clears the places where it arrives. */
    public void prepare(Iteration pass) {
        channel.begin(pass);
        for (long transfer : lastTransfers(pass)) {
            int offset = channel.buffers.offsetOf(transfer);
            DataPattern.fillRandom(channel.buffers.outbox.view(offset, pass.size()), transfer);
            channel.buffers.inbox.fill(offset, pass.size(), (byte) 0);
        }
    }

    /** Checks the last transfer that arrived in each slot, if any arrive on this side. */
    public void verify(Iteration pass, boolean server) {
        TestKind test = channel.plan.test();
        if (test.isRoundTrip() || test.reads() != server) {
            Buffers buffers = channel.buffers;
            for (long transfer : lastTransfers(pass)) {
                DataPattern.requireEqual(
                        "a transfer", buffers.outbox, buffers.inbox, buffers.offsetOf(transfer), pass.size());
            }
        }
    }

    public final void run(long steps) throws InterruptedException {
        for (long left = steps; left > 0; left -= CHUNK) {
            runChunk(left);
        }
    }

    public final void serve(long steps) throws InterruptedException {
        for (long left = steps; left > 0; left -= CHUNK) {
            serveChunk((int) Math.min(left, CHUNK));
        }
    }

    private long[] lastTransfers(Iteration pass) {
        long end = pass.first() + pass.steps();
        return LongStream.range(Math.max(pass.first(), end - channel.plan.slots()), end)
                .toArray();
    }

    private void runChunk(long left) throws InterruptedException {
        int count = (int) Math.min(left, CHUNK);
        for (int i = 1; i <= count; i++) {
            step(i == left);
        }
    }

    private void serveChunk(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            answer();
        }
    }
}
