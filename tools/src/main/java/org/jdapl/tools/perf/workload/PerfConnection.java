package org.jdapl.tools.perf.workload;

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
import org.jdapl.tools.pair.OutOfBandSync;
import org.jdapl.tools.pair.SpinWait;
import org.jdapl.tools.perf.Iteration;
import org.jdapl.tools.perf.PerfConfig;
import org.jdapl.tools.perf.PerfPrivateData;
import org.jspecify.annotations.Nullable;

/**
 * The connection as the tests use it. Nothing here allocates or stores a reference unless something has failed.
 *
 * <p>A request's cookie is its number. One in half a window is signalled, which frees the slots of those before it.
 */
public final class PerfConnection implements EventHandler {
    static final long RECEIVE_COOKIE = -1;

    private static final int EVENTS_PER_POLL = 16;
    private static final int SIGNAL_MASK = Buffers.WINDOW / 2 - 1;

    public final PerfConfig plan;
    public final Buffers buffers;
    final ExtraConnections extras;

    private final OutOfBandSync meeting;
    private final EventDispatcher events;
    private final Endpoint endpoint;
    private final RemoteRegion target;
    private final RemoteRegion peerMailbox;
    private final boolean blocking;

    private int size;
    private long transfers;
    private long receivesPosted = Buffers.WINDOW;
    private long posted;
    private long completed;
    private int unreadMessages;
    private @Nullable Event failed;

    private PerfConnection(
            Buffers buffers, ExtraConnections extras, OutOfBandSync meeting, Endpoint endpoint, PerfPrivateData peer)
            throws InterruptedException {
        plan = buffers.plan;
        events = buffers.events;
        blocking = plan.blocking();
        this.buffers = buffers;
        this.extras = extras;
        this.meeting = meeting;
        this.endpoint = endpoint;
        target = peer.target();
        peerMailbox = peer.mailbox();
        extras.openIdle();
    }

    public static PerfConnection connect(InterfaceAdapter adapter, OutOfBandSync meeting, PerfConfig plan)
            throws InterruptedException {
        Buffers buffers = new Buffers(adapter, plan);
        OutOfBandSync.Connected connected = meeting.connect(buffers::newEndpoint, buffers.greeting(0));
        PerfPrivateData server = PerfPrivateData.decode(connected.established().privateData());
        return new PerfConnection(
                buffers,
                ExtraConnections.ofClient(buffers, meeting, server.qualifier()),
                meeting,
                connected.endpoint(),
                server);
    }

    public static PerfConnection accept(InterfaceAdapter adapter, OutOfBandSync meeting) throws InterruptedException {
        ConnectionRequest request = meeting.awaitRequest(adapter);
        PerfPrivateData client = PerfPrivateData.decode(request.privateData());
        Buffers buffers = new Buffers(adapter, client.plan());
        ExtraConnections extras = ExtraConnections.ofServer(buffers, meeting);
        Endpoint endpoint = buffers.newEndpoint();
        meeting.accept(request, endpoint, buffers.greeting(extras.qualifier()));
        return new PerfConnection(buffers, extras, meeting, endpoint, client);
    }

    void begin(Iteration pass) {
        size = pass.size();
        transfers = pass.first();
    }

    public long sleeps() {
        return events.adapter().counters().get(Counter.SLEEPS);
    }

    int nextOffset() {
        return buffers.offsetOf(transfers);
    }

    public void part() throws InterruptedException {
        meeting.part(endpoint);
    }

    /** Sends the outbox. After a last request, {@link #drain} can follow. */
    void send(boolean last) throws InterruptedException {
        long number = ++posted;
        endpoint.postSend(buffers.outbox, buffers.offsetOf(transfers++), size, number, flags(number, last));
        makeRoom();
    }

    /** Writes the outbox into the peer's inbox. */
    void write(boolean last) throws InterruptedException {
        long number = ++posted;
        int offset = buffers.offsetOf(transfers++);
        endpoint.postRdmaWrite(buffers.outbox, offset, size, target, offset, number, flags(number, last));
        makeRoom();
    }

    /** Reads the peer's outbox into the inbox. */
    void read(boolean last) throws InterruptedException {
        long number = ++posted;
        int offset = buffers.offsetOf(transfers++);
        endpoint.postRdmaRead(buffers.inbox, offset, size, target, offset, number, flags(number, last));
        makeRoom();
    }

    /** Adds 1 to the first word of the peer's inbox, whose old value comes to the first of ours. */
    void increment() {
        endpoint.postFetchAndAdd(buffers.inbox, 0, target, 0, 1, ++posted);
    }

    /** Writes a part of this mailbox to the start of the peer's. */
    public void writeMail(long offset, long length) throws InterruptedException {
        // First, because the peer may disconnect as soon as it has the last letter.
        awaitCompleted(posted + 2 - Buffers.WINDOW);
        long number = ++posted;
        endpoint.postRdmaWrite(buffers.mailbox, offset, length, peerMailbox, 0, number, flags(number, false));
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

    /** Spins until the peer has changed a byte, and fails unless it has the expected value then. */
    public void awaitChange(LocalMemoryRegion region, long offset, byte old, byte count) throws InterruptedException {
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
        if (cookie != RECEIVE_COOKIE) {
            completed = cookie;
        } else if (event.length() == size) {
            unreadMessages++;
        } else {
            throw new CommandException("a message has " + event.length() + " bytes, not " + size);
        }
    }

    private static CompletionFlags flags(long number, boolean last) {
        return last || (number & SIGNAL_MASK) == 0 ? CompletionFlags.DEFAULT : CompletionFlags.SUPPRESS;
    }

    /** After a post rather than before the next, where it would add to the latency. */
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
            check(events.await(this, EVENTS_PER_POLL, OutOfBandSync.TICK) == 0);
        } else {
            poll(spins);
        }
    }

    private void poll(long spins) throws InterruptedException {
        check(events.poll(this, EVENTS_PER_POLL) == 0 && SpinWait.pause(spins));
    }

    private void check(boolean waitedLong) throws InterruptedException {
        if (waitedLong) {
            meeting.requirePeer();
        }
        if (failed != null) {
            throw meeting.failure(failed);
        }
    }
}
