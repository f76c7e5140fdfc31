package org.jdapl.tools.dapltest.run;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.IaAddress;
import org.jdapl.tools.dapltest.wire.MemoryRecords;
import org.jdapl.tools.dapltest.wire.PerformanceRequest;
import org.jdapl.tools.dapltest.wire.TransferKind;

/** The client's side of a performance test: first a pipeline of operations, and then as many one at a time. */
public final class PerformanceClient implements AutoCloseable {
    private static final String COMPLETION = "the completion of an operation";

    /** The device's completion queue also needs room for the one receive. */
    private static final int RECEIVE_DEPTH = 1;

    private final TestSide side;
    private final PerformanceRequest request;
    private final int depth;
    private final ConnectionGroup group;
    private final TestConnection connection;
    private final TransferBuffers buffer;
    private final LongSummaryStatistics posts = new LongSummaryStatistics();
    private final LongSummaryStatistics reaps = new LongSummaryStatistics();
    private final LongSummaryStatistics latencies = new LongSummaryStatistics();

    public PerformanceClient(TestSide side, PerformanceRequest request) {
        this.side = side;
        this.request = request;
        AdapterAttributes limits = side.adapter().attributes();
        boolean reads = request.transfer().kind() == TransferKind.RR;
        depth = (int) LongStream.of(
                        request.iterations(),
                        request.pipeline(),
                        reads ? limits.maxRdmaReads() : limits.maxQueueDepth(),
                        limits.maxQueueDepth(),
                        limits.maxDispatcherCapacity() - RECEIVE_DEPTH)
                .min()
                .orElseThrow();
        group = new ConnectionGroup(side, 1);
        try {
            EndpointOptions.Builder options = group.options()
                    .requestDepth(depth)
                    .receiveDepth(RECEIVE_DEPTH)
                    .maxSegments(TransferBuffers.maxSegments(request.transfers()));
            connection = group.add(
                    "the data connection", reads ? options.rdmaReadsOut(depth) : options, MemoryRecords.RECORD_BYTES);
            connection.expectMessage(MemoryRecords.RECORD_BYTES);
            buffer = new TransferBuffers(connection, request.transfers());
        } catch (RuntimeException | Error e) {
            group.close();
            throw e;
        }
    }

    /** Runs the test, and prints its statistics. */
    public void runAgainst(IaAddress server, long qualifier) throws InterruptedException {
        connection.connect(server, qualifier, new byte[0]);
        connection.awaitEstablished();
        buffer.setRemote(new MemoryRecords(connection.awaitMessage("the server's memory record")));
        // Pages that were never written would all be the kernel's one page of zeros, or be faulted in while timed.
        buffer.fill(0, (byte) 1);
        Duration allowance =
                TestSide.allowanceFor(1, (double) request.transfer().length());
        group.setWaiter(side.waiter(request.polling(), allowance));
        Duration cpuBefore = cpuTime();
        long start = System.nanoTime();
        runPipeline();
        long nanos = System.nanoTime() - start;
        Duration cpu = cpuTime().minus(cpuBefore);
        group.setWaiter(side.waiter(true, allowance));
        runSingly();
        connection.sendMessage(ByteBuffer.allocate(MemoryRecords.RECORD_BYTES));
        group.finish();
        new PerformanceReport(request, depth, nanos, cpu, latencies, posts, reaps)
                .lines()
                .forEach(side.output()::say);
    }

    @Override
    public void close() {
        group.close();
    }

    /** Each reading of the clock ends one step and starts the next. Completions that come together share their time. */
    private void runPipeline() throws InterruptedException {
        long unposted = request.iterations();
        long before = System.nanoTime();
        while (unposted > 0 || connection.outstandingRequests() > 0) {
            long outstanding = connection.outstandingRequests();
            if (unposted > 0 && outstanding < depth) {
                buffer.post(0);
                unposted--;
            } else {
                connection.takeEvents(COMPLETION);
            }
            long now = System.nanoTime();
            long reaped = outstanding - connection.outstandingRequests();
            if (reaped < 0) {
                posts.accept(now - before);
            }
            for (long each = 0; each < reaped; each++) {
                reaps.accept((now - before) / reaped);
            }
            before = now;
        }
    }

    private void runSingly() throws InterruptedException {
        for (long iteration = 0; iteration < request.iterations(); iteration++) {
            long start = System.nanoTime();
            buffer.post(0);
            connection.awaitRequests(COMPLETION);
            latencies.accept(System.nanoTime() - start);
        }
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }
}
