package org.jdapl.tools.dapltest.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Daemons;
import org.jdapl.tools.dapltest.wire.TestTransfer;
import org.jdapl.tools.dapltest.wire.TransactionRequest;

/** One side of a transaction test: its threads, of which the first to fail ends the others. */
public final class Transaction implements ServedTest {
    /** Opening a connection is given the time of this many operations. */
    private static final int SET_UP_OPERATIONS = 10;

    private static final int C_MAX_SEGMENTS = 4;

    private final TestSide side;
    private final TransactionRequest request;
    private final Duration allowance;
    private final List<ConnectionGroup> groups = new ArrayList<>();
    private final List<TransactionThread> threads = new ArrayList<>();
    private final LongAccumulator firstStart = new LongAccumulator(Math::min, Long.MAX_VALUE);
    private final LongAccumulator lastEnd = new LongAccumulator(Math::max, Long.MIN_VALUE);
    private final AtomicInteger opened = new AtomicInteger();
    private volatile long lastOpened;

    public Transaction(TestSide side, TransactionRequest request) {
        this.side = side;
        this.request = request;
        // The peer's threads may take turns, so one of them can be silent for a whole iteration of all.
        allowance = TestSide.allowanceFor(
                (double) request.connections() * (request.transfers().size() + SET_UP_OPERATIONS),
                (double) request.connections()
                        * request.transfers().stream()
                                .mapToLong(TestTransfer::length)
                                .sum());
        try {
            for (int number = 0; number < request.threads(); number++) {
                ConnectionGroup group = new ConnectionGroup(side, request.endpoints());
                groups.add(group);
                group.setWaiter(side.waiter(false, allowance, this::requireProgress));
                threads.add(new TransactionThread(group, request, number));
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    @Override
    public ServicePoint listen(int connection, long qualifier) {
        return threads.get(connection / request.endpoints()).listen(connection % request.endpoints(), qualifier);
    }

    @Override
    public void serve() throws InterruptedException {
        lastOpened = System.nanoTime();
        runThreads(thread -> thread.acceptAll(() -> {
            lastOpened = System.nanoTime();
            opened.incrementAndGet();
        }));
        side.output().say("Server: Transaction Test Finished for this client");
    }

    /** Runs the client's side, and prints its statistics. */
    public void runAgainst(IaAddress server, long firstQualifier) throws InterruptedException {
        CountDownLatch allReady = new CountDownLatch(threads.size());
        try {
            runThreads(thread -> thread.connectAll(server, firstQualifier, allReady));
        } catch (CommandException e) {
            if (TransferBuffers.maxSegments(request.transfers()) > C_MAX_SEGMENTS && !foundWrongData()) {
                side.output()
                        .note("if the server is C DAPL's dapltest, an operation can have at most " + C_MAX_SEGMENTS
                                + " segments");
            }
            throw e;
        }
        TransactionReport.lines(request, lastEnd.get() - firstStart.get()).forEach(side.output()::say);
    }

    /** Tells whether this side has failed at a wrong byte. */
    public boolean foundWrongData() {
        return threads.stream().anyMatch(TransactionThread::foundWrongData);
    }

    @Override
    public void close() {
        groups.forEach(ConnectionGroup::close);
    }

    /** A client that has died before its first data connection causes no event, and gets no time for transfers. */
    private void requireProgress() {
        if (side.isServer()
                && opened.get() < request.connections()
                && System.nanoTime() - lastOpened > side.timeout().toNanos()) {
            throw new CommandException(side.timeoutMessage(
                    Duration.ZERO,
                    "the client to open a data connection; it has opened " + opened + " of " + request.connections()));
        }
    }

    /** No thread closes anything, so the first failure is the cause and not the peer's reaction to it. */
    private void runThreads(SetUp setUp) throws InterruptedException {
        ExecutorService pool = Daemons.pool("dapltest-transaction");
        try {
            CompletionService<TransactionThread> ends = new ExecutorCompletionService<>(pool);
            threads.forEach(thread -> ends.submit(() -> run(thread, setUp)));
            for (int ended = 0; ended < threads.size(); ended++) {
                ends.take().get();
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e.getCause());
        } finally {
            Daemons.stop(pool);
        }
    }

    private TransactionThread run(TransactionThread thread, SetUp setUp) throws InterruptedException {
        setUp.run(thread);
        side.output().trace("Test: Begin...");
        firstStart.accumulate(System.nanoTime());
        thread.iterate(side.waiter(request.polling(), allowance));
        lastEnd.accumulate(System.nanoTime());
        thread.finish();
        side.output().trace("Test: End Successfully");
        return thread;
    }

    private interface SetUp {
        void run(TransactionThread thread) throws InterruptedException;
    }
}
