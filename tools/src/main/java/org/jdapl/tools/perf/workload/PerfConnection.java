package org.jdapl.tools.perf.workload;

import java.util.Objects;
import org.jdapl.channel.MessageChannel;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.pair.DataPattern;
import org.jdapl.tools.pair.EventWaiter;
import org.jdapl.tools.pair.OutOfBandSync;
import org.jdapl.tools.pair.SpinWait;
import org.jspecify.annotations.Nullable;

/**
 * The connection that the workloads use. No transfer method allocates or stores a reference unless something has
 * failed.
 *
 * <p>Requests use selective signalling. A request's cookie is its sequence number. One request in each half of the
 * window is signalled, and its completion frees the queue slots of all earlier requests.
 */
public final class PerfConnection implements EventHandler {

    private static final int EVENTS_PER_POLL = 16;
    private static final int SIGNAL_MASK = Buffers.WINDOW / 2 - 1;

    private final PerfConfig config;
    private final Buffers buffers;
    private final ExtraConnections extraConnections;
    private final @Nullable PerfChannel channels;

    private final OutOfBandSync sync;
    private final EventDispatcher events;
    private final Endpoint endpoint;
    private final RemoteRegion target;
    private final RemoteRegion peerControl;
    private final boolean blocking;

    private int size;
    private long transfers;
    private long receivesPosted = Buffers.WINDOW;
    private long posted;
    private long completed;
    private int unreadMessages;
    private boolean allowsCredits;
    private @Nullable Event failed;

    private PerfConnection(
            Buffers buffers,
            ExtraConnections extraConnections,
            @Nullable PerfChannel channels,
            OutOfBandSync sync,
            Endpoint endpoint,
            PerfPrivateData peer)
            throws InterruptedException {
        config = buffers.config;
        events = buffers.events;
        blocking = config.blocking();
        this.buffers = buffers;
        this.extraConnections = extraConnections;
        this.sync = sync;
        this.endpoint = endpoint;
        target = peer.target();
        peerControl = peer.control();
        this.channels = channels;
        if (channels == null) {
            extraConnections.openIdle(config.idle());
        } else {
            channels.open(config.idle());
        }
    }

    public static PerfConnection connect(InterfaceAdapter adapter, OutOfBandSync sync, PerfConfig config)
            throws InterruptedException {
        Buffers buffers = new Buffers(adapter, config);
        OutOfBandSync.Connected connected = sync.connect(buffers::newEndpoint, buffers.privateData(0));
        PerfPrivateData server = PerfPrivateData.decode(connected.established().privateData());
        return new PerfConnection(
                buffers,
                ExtraConnections.ofClient(buffers, sync, server.qualifier()),
                config.test().usesChannel() ? new PerfChannel(adapter, sync, config, server.qualifier()) : null,
                sync,
                connected.endpoint(),
                server);
    }

    public static PerfConnection accept(InterfaceAdapter adapter, OutOfBandSync sync) throws InterruptedException {
        ConnectionRequest request = sync.awaitRequest(adapter);
        PerfPrivateData client = PerfPrivateData.decode(request.privateData());
        Buffers buffers = new Buffers(adapter, client.config());
        ExtraConnections extraConnections = ExtraConnections.ofServer(buffers, sync);
        Endpoint endpoint = buffers.newEndpoint();
        PerfChannel channels =
                client.config().test().usesChannel() ? new PerfChannel(adapter, sync, client.config(), 0) : null;
        sync.accept(
                request,
                endpoint,
                buffers.privateData(channels == null ? extraConnections.qualifier() : channels.port()));
        return new PerfConnection(buffers, extraConnections, channels, sync, endpoint, client);
    }

    public PerfConfig config() {
        return config;
    }

    Buffers buffers() {
        return buffers;
    }

    ExtraConnections extraConnections() {
        return extraConnections;
    }

    MessageChannel channel() {
        return Objects.requireNonNull(channels).channel();
    }

    void requirePeer() {
        sync.requirePeer();
    }

    void begin(Iteration pass) {
        size = pass.size();
        transfers = pass.first();
    }

    public long sleeps() {
        return channels != null
                ? channels.sleeps()
                : events.adapter().counters().get(Counter.SLEEPS);
    }

    int nextOffset() {
        return buffers.offsetOf(transfers);
    }

    public void disconnect() throws InterruptedException {
        if (channels != null) {
            channels.close();
        }
        sync.disconnect(endpoint);
    }

    /** Sends from the outgoing buffer. A last request is always signalled, so that {@link #drain} can follow. */
    void send(boolean last) throws InterruptedException {
        long number = ++posted;
        endpoint.postSend(buffers.outgoing, buffers.offsetOf(transfers++), size, number, flags(number, last));
        makeRoom();
    }

    /** Writes from the outgoing buffer into the peer's incoming buffer. */
    void write(boolean last) throws InterruptedException {
        long number = ++posted;
        int offset = buffers.offsetOf(transfers++);
        endpoint.postRdmaWrite(buffers.outgoing, offset, size, target, offset, number, flags(number, last));
        makeRoom();
    }

    /** Reads from the peer's outgoing buffer into the incoming buffer. */
    void read(boolean last) throws InterruptedException {
        long number = ++posted;
        int offset = buffers.offsetOf(transfers++);
        endpoint.postRdmaRead(buffers.incoming, offset, size, target, offset, number, flags(number, last));
        makeRoom();
    }

    /**
     * Adds 1 to the first word of the peer's incoming buffer. The old value arrives in the first word of our incoming
     * buffer.
     */
    void increment() {
        endpoint.postFetchAndAdd(buffers.incoming, 0, target, 0, 1, ++posted);
    }

    /** Writes a part of this side's control buffer to the start of the peer's control buffer. */
    void writeControl(long offset, long length) throws InterruptedException {
        // The wait for room precedes the post, because the peer may disconnect as soon as it has the last control
        // message.
        awaitCompleted(posted + 2 - Buffers.WINDOW);
        long number = ++posted;
        endpoint.postRdmaWrite(buffers.control, offset, length, peerControl, 0, number, flags(number, false));
    }

    void drain() throws InterruptedException {
        awaitCompleted(posted);
    }

    void postReceive() {
        buffers.postReceive(endpoint, receivesPosted++);
    }

    void awaitMessage() throws InterruptedException {
        for (long spins = 0; unreadMessages == 0; spins++) {
            takeEvents(spins);
        }
        unreadMessages--;
    }

    /** Lets an empty message pass for one of any size. */
    void allowCredits() {
        allowsCredits = true;
    }

    void sendCredit() throws InterruptedException {
        long number = ++posted;
        endpoint.postSend(buffers.outgoing, 0, 0, number, flags(number, false));
        makeRoom();
    }

    /** Spins until the peer has changed a byte, and fails unless the byte then has the expected value. */
    void awaitChange(LocalMemoryRegion region, long offset, byte old, byte count) throws InterruptedException {
        byte seen;
        for (long spins = 0; (seen = region.getByteAcquire(offset)) == old; spins++) {
            if (SpinWait.pause(spins)) {
                poll(spins);
            }
        }
        if (seen != count) {
            throw DataPattern.wrongByte("an RDMA write", offset, count, seen);
        }
    }

    @Override
    public void onEvent(Event event) {
        if (event.type() != EventType.COMPLETION || event.status() != CompletionStatus.SUCCESS) {
            if (failed == null) {
                failed = event.copy();
            }
            return;
        }
        long cookie = event.cookie();
        if (cookie != Buffers.RECEIVE_COOKIE) {
            completed = cookie;
        } else if (event.length() == size || (allowsCredits && event.length() == 0)) {
            unreadMessages++;
        } else {
            throw new CommandException("a message has " + event.length() + " bytes, not " + size);
        }
    }

    private static CompletionFlags flags(long number, boolean last) {
        return last || (number & SIGNAL_MASK) == 0 ? CompletionFlags.DEFAULT : CompletionFlags.SUPPRESS;
    }

    /**
     * Waits for a free request slot. This runs after a post, because before the next post it would add to the latency.
     */
    private void makeRoom() throws InterruptedException {
        awaitCompleted(posted + 1 - Buffers.WINDOW);
    }

    private void awaitCompleted(long number) throws InterruptedException {
        for (long spins = 0; completed < number; spins++) {
            takeEvents(spins);
        }
    }

    private void takeEvents(long spins) throws InterruptedException {
        if (blocking) {
            check(events.await(this, EVENTS_PER_POLL, EventWaiter.CHECK_INTERVAL) == 0);
        } else {
            poll(spins);
        }
    }

    private void poll(long spins) throws InterruptedException {
        check(events.poll(this, EVENTS_PER_POLL) == 0 && SpinWait.pause(spins));
    }

    private void check(boolean waitedLong) throws InterruptedException {
        if (waitedLong) {
            sync.requirePeer();
        }
        if (failed != null) {
            throw sync.failure(failed, CommandException::of);
        }
    }
}
