package org.jdapl.tools.dapltest.run;

import java.time.Duration;
import org.jdapl.dat.Capability;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dapltest.wire.MemoryRecords;
import org.jdapl.tools.dapltest.wire.PerformanceRequest;
import org.jdapl.tools.dapltest.wire.TransferKind;
import org.jdapl.tools.pair.EventWaiter;

/** The server's side of a performance test. It exposes a buffer, and has no event until the client has finished. */
public final class PerformanceTarget implements ServedTest {
    /** On iWARP the client's adapter must speak first, and siw fails a connect whose accept has a request behind it. */
    private static final Duration IWARP_DELAY = Duration.ofSeconds(1);

    private static final RemoteRegion NO_MEMORY = RemoteRegion.of(0, 0, 0);

    private final TestSide side;
    private final boolean writes;
    private final Duration allowance;
    private final ConnectionGroup group;
    private final TestConnection connection;
    private final TransferBuffers buffer;
    private long lastProgress;
    private long lastProbe;
    private byte marker;

    public PerformanceTarget(TestSide side, PerformanceRequest request) {
        this.side = side;
        writes = request.transfer().kind() == TransferKind.RW;
        // A write shows in the buffer. Reads leave no trace, so they get the time for all of them.
        double operations = writes ? 1 : 2.0 * request.iterations();
        allowance = TestSide.allowanceFor(
                operations, operations * request.transfer().length());
        group = new ConnectionGroup(side, 1);
        try {
            connection = group.add(
                    "the data connection",
                    group.options().rdmaReadsIn(side.adapter().attributes().maxRdmaReads()),
                    MemoryRecords.RECORD_BYTES);
            connection.expectMessage(MemoryRecords.RECORD_BYTES);
            buffer = new TransferBuffers(connection, request.transfers());
        } catch (RuntimeException | Error e) {
            group.close();
            throw e;
        }
    }

    @Override
    public ServicePoint listen(int index, long qualifier) {
        return connection.listen(qualifier, false);
    }

    @Override
    public void serve() throws InterruptedException {
        connection.awaitEstablished();
        if (!side.adapter().attributes().supports(Capability.SEND_WAITS_FOR_RECEIVE)) {
            Thread.sleep(IWARP_DELAY.toMillis());
        }
        connection.sendMessage(new MemoryRecords(1).put(0, buffer.expose(0)).message());
        side.output().trace("Test: Begin...");
        lastProgress = System.nanoTime();
        lastProbe = lastProgress;
        group.setWaiter(EventWaiter.blocking(this::watchClient));
        connection.awaitReceive("the client's final message");
        group.finish();
        side.output().say("Server: Finished performance test.  Detaching.");
        side.output().say("Server: Finished performance test.  Exiting.");
    }

    @Override
    public void close() {
        group.close();
    }

    private void watchClient() {
        long now = System.nanoTime();
        if (writes && buffer.byteAt(0, 0) != marker) {
            lastProgress = now;
        }
        if (now - lastProgress > side.timeout().plus(allowance).toNanos()) {
            throw new CommandException(side.timeoutMessage(
                    allowance, writes ? "an RDMA write from the client" : "the client's final message"));
        }
        if (writes) {
            // The marker changes each time, since the client may write any one value.
            buffer.setFirstByte(++marker);
        } else {
            probeClient(now);
        }
    }

    /** A test may take hours, and only a request shows that the client's host has died. A write of no bytes needs no key. */
    private void probeClient(long now) {
        if (now - lastProbe > side.timeout().toNanos() && connection.outstandingRequests() == 0) {
            lastProbe = now;
            side.output().trace("Server: checking that the client is still there");
            connection.endpoint().postRdmaWrite(new SegmentList(), NO_MEMORY, 0, connection.nextRequest());
        }
    }
}
