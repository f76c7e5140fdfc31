package org.jdapl.tools.perf.workload;

import java.util.stream.LongStream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.pair.DataPattern;

/**
 * The client's and the server's part of a test. A process loads one subclass, so the JIT compiler inlines the steps.
 *
 * <p>Steps run in short chunks, and each chunk is a method call. The warm-up therefore compiles the same methods that
 * are measured. One long loop would instead undergo on-stack replacement in the middle of the measurement.
 */
public abstract class Workload {
    public static final int CHUNK = 64;

    final PerfConnection connection;
    final LocalMemoryRegion incoming;
    final LocalMemoryRegion outgoing;
    private final Buffers buffers;
    private final PerfConfig config;

    Workload(PerfConnection connection) {
        this.connection = connection;
        config = connection.config();
        buffers = connection.buffers();
        incoming = buffers.incoming;
        outgoing = buffers.outgoing;
    }

    /** Returns the workload of the test that a connection was made for. */
    public static Workload of(PerfConnection connection) {
        TestKind test = connection.config().test();
        return switch (test) {
            case SEND_LAT -> new SendLatency(connection);
            case WRITE_LAT -> new WriteLatency(connection);
            case READ_LAT -> new ReadLatency(connection);
            case ATOMIC_LAT -> new AtomicLatency(connection);
            case SEND_BW ->
                connection.buffers().adapter().attributes().supports(Capability.SEND_WAITS_FOR_RECEIVE)
                        ? new SendBandwidth(connection)
                        : new CreditedSendBandwidth(connection);
            case WRITE_BW -> new WriteBandwidth(connection);
            case READ_BW -> new ReadBandwidth(connection);
            case CHANNEL_LAT, CHANNEL_BW -> new ChannelWorkload(connection);
            case CONNECT -> new ConnectRate(connection);
            case REGISTER, REGISTER_CACHED -> throw new CommandException(test + " has no server");
        };
    }

    /** Runs the client's part of one step. The last step of a pass returns only when all data has arrived. */
    public abstract void step(boolean last) throws InterruptedException;

    /** Runs the server's part of one step. One-sided RDMA operations need none. */
    void serveStep() throws InterruptedException {}

    /** Gives both sides the same new data to send, and clears the slots in which the data will arrive. */
    public void prepare(Iteration pass) {
        connection.begin(pass);
        for (long transfer : lastTransfers(pass)) {
            int offset = buffers.offsetOf(transfer);
            DataPattern.fillRandom(outgoing.view(offset, pass.size()), transfer);
            incoming.fill(offset, pass.size(), (byte) 0);
        }
    }

    /** Checks the last transfer that arrived in each slot, if any arrive on this side. */
    public void verify(Iteration pass, boolean server) {
        TestKind test = config.test();
        if (test.isRoundTrip() || test.reads() != server) {

            for (long transfer : lastTransfers(pass)) {
                DataPattern.requireEqual("a transfer", outgoing, incoming, buffers.offsetOf(transfer), pass.size());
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
        return LongStream.range(Math.max(pass.first(), end - config.slots()), end)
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
            serveStep();
        }
    }
}
