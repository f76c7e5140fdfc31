package org.jdapl.internal.channel.connection;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.internal.channel.endpoint.ChannelEndpoint;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.channel.rdma.Exposures;
import org.jdapl.internal.channel.rdma.TransferQueue;
import org.jdapl.internal.channel.ring.MappedWriter;
import org.jdapl.internal.channel.ring.RecordReader;
import org.jdapl.internal.channel.ring.RecordWriter;
import org.jdapl.internal.channel.ring.RingRegion;
import org.jdapl.internal.channel.ring.StagedWriter;
import org.jdapl.internal.channel.wait.Deadline;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.common.device.PeerMemory;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * One connection of a channel: a ring each way, and one-sided access. It <em>ends</em> at its first {@link Failure}, after
 * which nothing more is written, though what has arrived can still be read. It is <em>closed</em> when its objects are freed.
 */
public final class Connection {
    /** What a connection tells the channel that uses it. The calls come on any thread, and must not block. */
    public interface Listener {
        default void readable() {}

        default void writable() {}

        default void ended() {}

        /** Rings a {@link WakeUpRequest#OUTSIDE_DOORBELL}. Returns false if it cannot, and the connection then rings its own. */
        default boolean ringOutsideDoorbell() {
            return false;
        }
    }

    private final ConnectionTable table;
    private final NetworkContext context;
    private final boolean stream;
    private final @Nullable ByteBuffer label;
    private final IaAddress peer;
    private final String peerName;
    private final long number = ThreadLocalRandom.current().nextLong();
    private final ChannelEndpoint endpoint;
    private final Handshake handshake;
    private final RecordReader reader;
    private final Exposures exposures;
    private final TransferQueue transfers;
    private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();
    private final AtomicReference<@Nullable PeerMemory> peersMemory = new AtomicReference<>();
    private final AtomicBoolean brokenOff = new AtomicBoolean();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final Delivery delivery = new Delivery(this::mark, () -> endpoint().delivered());
    private volatile Listener listener = new Listener() {};

    // The handshake sets these.
    private volatile @Nullable RecordWriter writer;
    private @Nullable Hello peers;
    private @Nullable RingRegion peersRegion;
    private @Nullable WakeUpRequest recordRequest;

    Connection(ConnectionTable table, boolean stream, @Nullable ByteBuffer label, IaAddress peer, String peerName) {
        this.table = table;
        this.stream = stream;
        this.label = label;
        this.peer = peer;
        this.peerName = peerName;
        context = table.context();
        endpoint = new ChannelEndpoint(context);
        handshake = new Handshake(context, this, endpoint);
        reader = new RecordReader(endpoint.region());
        exposures = new Exposures(context, endpoint, number);
        transfers = new TransferQueue(context, endpoint);
        endpoint.endpoint().setAttachment(new ConnectionEvents(this, endpoint, handshake));
    }

    public IaAddress peer() {
        return peer;
    }

    /** Returns the peer as messages name it. */
    public String peerName() {
        return peerName;
    }

    public RecordWriter writer() {
        return Objects.requireNonNull(writer);
    }

    public RecordReader reader() {
        return reader;
    }

    public Exposures exposures() {
        return exposures;
    }

    public TransferQueue transfers() {
        return transfers;
    }

    /** Returns how to ask the peer for a wake-up when it writes a record, or null if records come with events. */
    public @Nullable WakeUpRequest recordRequest() {
        return recordRequest;
    }

    /** Returns the longest message that both sides allow. */
    public int maxMessageSize() {
        return Math.min(
                context.limits().maxMessageSize(), Objects.requireNonNull(peers).maxMessageSize());
    }

    /** Returns the smaller of the two sides' ring sizes, which both directions use. */
    public int ringSize() {
        return Math.min(
                context.limits().ringSize(), Objects.requireNonNull(peers).ringSize());
    }

    /** Returns the number that the peer's handles of this connection carry. */
    public long peersNumber() {
        return Objects.requireNonNull(peers).connection();
    }

    /** Returns why the connection has ended, or null. Records that arrived before that are visible once this has said so. */
    public @Nullable Failure failure() {
        return failure.get();
    }

    public boolean isClosed() {
        return closed.get();
    }

    /** Sets the listener, and tells it if the connection has already ended. */
    public void setListener(Listener next) {
        listener = next;
        if (failure() != null) {
            next.ended();
        }
    }

    /** Returns the failure that stands for the peer's close. */
    public Failure closedByPeer() {
        return new Failure(Failure.Kind.PEER_CLOSED, "the peer " + peerName + " has closed the channel");
    }

    /** Records that the peer has closed the channel. */
    public void peerHasClosed() {
        end(closedByPeer());
    }

    /** Like {@link #breakOff}, because of something that the peer has sent. */
    public Failure violation(String reason) {
        return breakOff("it has violated the channel protocol: " + reason);
    }

    /** Ends the connection soon, and disconnects. The caller may hold a writer's lock. */
    public Failure breakOff(String reason) {
        Failure cause =
                new Failure(Failure.Kind.PEER_LOST, "disconnected from the peer " + peerName + ", because " + reason);
        if (brokenOff.compareAndSet(false, true)) {
            context.tasks().execute(() -> {
                end(cause);
                endpoint.endpoint().close();
            });
        }
        return cause;
    }

    /** Tells the peer that this side closes, behind all that has been written. {@link #awaitDelivery} follows. */
    public void beginClose() {
        stopWriting(true);
    }

    /** Like {@link #beginClose}, but the peer finds this side lost once it has read all that has been written. */
    public void beginReset() {
        stopWriting(false);
    }

    /** Frees a connection that has ended, without waiting. A peer that is closing first gets the mark. */
    public void closeInBackground() {
        context.tasks().execute(() -> {
            beginClose();
            Future<?> unused = freeOnceDelivered();
        });
    }

    /** Finishes a close that has begun, without waiting. The future tells whether the peer has all that it could want. */
    public CompletableFuture<Boolean> freeOnceDelivered() {
        CompletableFuture<Void> delivered = delivery.done();
        if (!delivered.isDone()) {
            Future<?> timer = context.tasks().schedule(context.limits().lingerNanos(), this::abort);
            context.progress().addFollower();
            Future<?> unused = delivered.thenRun(() -> {
                context.progress().removeFollower();
                timer.cancel(false);
            });
        }
        return delivered.thenApply(ignored -> {
            boolean whole = failure() == null || isClosedByPeer();
            context.tasks().execute(this::abort);
            return whole;
        });
    }

    /** Once the process is exiting, waits a short time for what has been written. No kernel will deliver that afterwards. */
    public void flushIfExiting() {
        if (table.isExiting()) {
            flush(System.nanoTime() + ConnectionTable.EXIT_NANOS);
        }
    }

    /** Makes sure that a peer which has died without a trace is found lost. */
    public void probe() {
        context.tasks().execute(() -> {
            if (failure() == null) {
                endpoint.probe();
            }
        });
    }

    /** Waits until the one-sided transfers so far have finished. Returns false if the deadline comes first. */
    public boolean awaitTransfers(long deadline) {
        return await(transfers.idle(), deadline);
    }

    /** Waits until what was written has reached the peer's ring. Returns false if the deadline comes first. */
    public boolean awaitDelivery(long deadline) {
        return await(delivery.done(), deadline) || isClosedByPeer();
    }

    /**
     * Ends the connection at once, and frees its objects. This may wait for the device. The ring stays for as long as a thread
     * is reading it.
     */
    public void abort() {
        end(Failure.CLOSED);
        stopDelivery();
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        try (Rollback steps = new Rollback()) {
            steps.add(this::freeWhenUnread);
            steps.add(exposures::close);
            // The endpoint goes first, so that the peer does not take a revoked key for its own fault.
            steps.add(endpoint.endpoint()::close);
        }
    }

    /** Tells whether the ring may have been freed, so that it shows zeros. Closing the adapter does that with no warning. */
    public boolean isFreed() {
        return endpoint.zone().isClosed();
    }

    /** Aborts the connection, and frees the ring at a deadline even if another thread is still reading it. */
    void abortAndFree(long deadline) {
        abort();
        Backoff.until(() -> reader.close() || reader.isEnteredByThisThread(), Deadline.left(deadline));
        free();
    }

    /** Tells whether the peer's hello is for the same kind of connection. */
    boolean matches(Hello hello) {
        return hello.stream() == stream && Objects.equals(hello.label(), label);
    }

    boolean isPeerExiting() {
        return label != null && endpoint.region().peersMark() == RingRegion.MARK_EXITING;
    }

    void flush(long deadline) {
        if (writer instanceof StagedWriter staged) {
            await(delivery.flush(staged), deadline);
        }
    }

    void markExiting() {
        if (writer != null) {
            delivery.markExiting();
        }
    }

    boolean isLabelled() {
        return label != null;
    }

    boolean isStream() {
        return stream;
    }

    ChannelEndpoint endpoint() {
        return endpoint;
    }

    Handshake handshake() {
        return handshake;
    }

    Listener listener() {
        return listener;
    }

    /** Returns the writer, or null during the handshake. */
    @Nullable
    RecordWriter startedWriter() {
        return writer;
    }

    byte[] hello() {
        return new Hello(
                        stream,
                        endpoint.mapsPeerRegions(),
                        context.limits().ringSize(),
                        context.limits().maxMessageSize(),
                        number,
                        endpoint.remote(),
                        label)
                .encode();
    }

    void releaseAtClose(PeerMemory memory) {
        peersMemory.set(memory);
        if (isClosed()) {
            releasePeersMemory();
        }
    }

    /** Creates the writer and starts the reader: on the peer's region if it is given, and otherwise staged. */
    void startRings(Hello hello, @Nullable RingRegion mapped) {
        peers = hello;
        peersRegion = mapped;
        RingRegion own = endpoint.region();
        RecordWriter started;
        if (mapped != null) {
            WakeUpRequest creditRequest = own.creditRequest();
            recordRequest = mapped.recordRequest();
            reader.startMapped(ringSize(), mapped, position -> {
                mapped.setCredit(position);
                ringDoorbells(creditRequest.take());
            });
            started = new MappedWriter(
                    own,
                    mapped,
                    ringSize(),
                    maxMessageSize(),
                    table.newGrowth(mapped.capacity()),
                    new WriterEvents(null));
        } else {
            LocalMemoryRegion staging = endpoint.zone().allocate(ringSize());
            StagedWriter staged = new StagedWriter(
                    staging.view(0, ringSize()), hello.capacity(), own, maxMessageSize(), new WriterEvents(staging));
            reader.startStaged(ringSize(), position -> staged.returnCredit());
            started = staged;
        }
        writer = started;
        context.totals().connections().incrementAndGet();
        if (failure() != null) {
            started.stop(false);
        } else if (table.isExiting()) {
            markExiting();
        }
    }

    /** Ends the connection, unless it has ended. This never blocks. */
    void end(Failure cause) {
        if (!failure.compareAndSet(null, cause)) {
            return;
        }
        RecordWriter started = writer;
        if (started != null) {
            started.stop(false);
            if (cause.kind() == Failure.Kind.PEER_LOST) {
                context.totals().peersLost().incrementAndGet();
            }
        }
        exposures.end(cause);
        transfers.end(cause);
        if (cause.kind() != Failure.Kind.PEER_CLOSED) {
            stopDelivery();
        }
        handshake.ended(cause);
        listener.ended();
    }

    /** Records that nothing more can reach the peer. */
    void stopDelivery() {
        delivery.stop();
    }

    /** Waits for something that needs the network's events. Returns false if the deadline comes first. */
    public boolean await(CompletableFuture<Void> future, long deadline) {
        if (future.isDone()) {
            return true;
        }
        context.progress().addFollower();
        try {
            return Futures.await(future, () -> Deadline.left(deadline) <= 0);
        } finally {
            context.progress().removeFollower();
        }
    }

    private void stopWriting(boolean inGoodOrder) {
        RecordWriter started = writer;
        // A peer that is itself closing still needs the mark, or it takes the disconnect for this side's death.
        if (started == null || isClosed() || (failure() != null && !isClosedByPeer())) {
            delivery.stop();
        } else {
            delivery.finish(started, inGoodOrder);
        }
    }

    private void mark(int mark) {
        if (peersRegion == null) {
            endpoint.postMark(mark);
        } else {
            peersRegion.mark(RingRegion.CLOSED, mark);
        }
    }

    private void ringDoorbells(int kinds) {
        boolean unrung = (kinds & WakeUpRequest.OUTSIDE_DOORBELL) != 0 && !listener.ringOutsideDoorbell();
        if (unrung || (kinds & WakeUpRequest.DOORBELL) != 0) {
            endpoint.ringDoorbell();
        }
    }

    private boolean isClosedByPeer() {
        Failure cause = failure();
        return cause != null && cause.kind() == Failure.Kind.PEER_CLOSED;
    }

    private void freeWhenUnread() {
        if (reader.close()) {
            free();
        } else {
            context.tasks().runLater(ChannelEndpoint.RETRY_NANOS, this::freeWhenUnread);
        }
    }

    private void free() {
        try (Rollback steps = new Rollback()) {
            steps.add(() -> table.remove(this));
            steps.add(this::releasePeersMemory);
            steps.add(endpoint::close);
        }
    }

    private void releasePeersMemory() {
        PeerMemory memory = peersMemory.getAndSet(null);
        if (memory != null) {
            memory.release().run();
        }
    }

    /** What the writer needs of this connection. */
    private final class WriterEvents implements MappedWriter.Listener, StagedWriter.Listener {
        private final @Nullable LocalMemoryRegion staging;

        WriterEvents(@Nullable LocalMemoryRegion staging) {
            this.staging = staging;
        }

        @Override
        public void writable() {
            listener.writable();
        }

        @Override
        public void violated(String reason) {
            violation(reason);
        }

        @Override
        public void ringDoorbells(int kinds) {
            Connection.this.ringDoorbells(kinds);
        }

        @Override
        public void requestTrim() {
            table.requestTrim((MappedWriter) writer());
        }

        @Override
        public boolean postWrite(int offset, int length, int immediateData) {
            return endpoint.postRingWrite(Objects.requireNonNull(staging), offset, length, immediateData);
        }

        @Override
        public void pollEvents() {
            context.progress().poll();
        }
    }
}
