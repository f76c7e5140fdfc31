package org.jdapl.tools.dtest;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dtest.common.PeerChecks;
import org.jdapl.tools.dtest.common.PrivateDataPattern;
import org.jdapl.tools.dtest.common.SetupTimings;
import org.jdapl.tools.dtest.common.SetupTimings.Call;
import org.jdapl.tools.pair.EventWaiter;
import org.jdapl.tools.pair.OutOfBandSync;
import org.jdapl.tools.pair.SpinWait;
import org.jspecify.annotations.Nullable;

/**
 * The connection that the phases of dtest use. It connects, exchanges RMR triplets, posts operations and checks their
 * completions.
 */
final class DtestConnection {
    private static final int IMMEDIATE = 0x7777;

    final LocalMemoryRegion target;
    final LocalMemoryRegion source;

    private final DtestResources resources;
    private final SetupTimings timings;
    private final OutOfBandSync sync;
    private final EventWaiter waiter;
    private final DtestOptions options;
    private final Role role;
    private final DtestReport report;

    private @Nullable RemoteRegion peerTarget;
    private @Nullable RemoteRegion peerReadSource;
    private long requestsPosted;
    private long receivesPosted = DtestResources.INCOMING_TRIPLETS;
    private long receivesTaken;
    private int unsignaledWrites;

    DtestConnection(
            DtestResources resources,
            SetupTimings timings,
            OutOfBandSync sync,
            DtestOptions options,
            Role role,
            DtestReport report) {
        this.resources = resources;
        this.timings = timings;
        this.sync = sync;
        this.options = options;
        this.role = role;
        this.report = report;
        if (resources.notification != null) {
            waiter = EventWaiter.notifiedBy(resources.notification, sync::requirePeer);
        } else {
            waiter = options.polling ? EventWaiter.polling(sync::requirePeer) : EventWaiter.blocking(sync::requirePeer);
        }
        target = resources.target;
        source = resources.source;
        BufferPattern.UNTOUCHED_TARGET.writeTo(target);
        BufferPattern.UNTOUCHED_SOURCE.writeTo(source);
    }

    /** Connects with C's private data, and exchanges the first triplets. From then on the peer may write. */
    void open() throws InterruptedException {
        if (role == Role.SERVER) {
            Endpoint endpoint = resources.newEndpoint();
            ConnectionRequest request = sync.awaitRequest(resources.adapter());
            PrivateDataPattern.REQUEST.check(request.privateData());
            TimeUnit.NANOSECONDS.sleep(options.delay.toNanos());
            sync.accept(request, endpoint, PrivateDataPattern.ACCEPT.bytes());
        } else {
            long start = System.nanoTime();
            Event established = sync.connect(resources::newEndpoint, PrivateDataPattern.REQUEST.bytes())
                    .established();
            timings.addSince(Call.CONNECT, start);
            PrivateDataPattern.ACCEPT.check(established.privateData());
        }
        report.say("CONNECTED!");
        // iWARP wants the first message from the client.
        boolean hearsFirst =
                role == Role.SERVER && !resources.adapter().attributes().supports(Capability.SEND_WAITS_FOR_RECEIVE);
        if (hearsFirst) {
            awaitTriplet();
        }
        postTriplet(target, CompletionFlags.DEFAULT);
        reap(Operation.SEND, RemoteRegion.TRIPLET_BYTES);
        if (!hearsFirst) {
            awaitTriplet();
        }
        peerTarget = peerReadSource;
    }

    void disconnect() throws InterruptedException {
        report.trace(role == Role.SERVER ? "Server waiting for disconnect..." : "Disconnecting");
        sync.disconnect(resources.endpoint());
    }

    /** Tells the peer that a phase is over, and which buffer it may read. */
    void sendTriplet(LocalMemoryRegion buffer) {
        postTriplet(buffer, CompletionFlags.SUPPRESS);
    }

    void awaitTriplet() throws InterruptedException {
        long slot = receivesTaken;
        receive(Operation.RECEIVE, RemoteRegion.TRIPLET_BYTES);
        peerReadSource = PeerChecks.readTriplet(
                resources.triplets,
                slot * RemoteRegion.TRIPLET_BYTES,
                options.size(),
                "give both sides the same -b and mode");
        report.trace("Received the triplet of a " + peerReadSource);
    }

    /** Tells whether the peer has advertised a second buffer for our reads, which C's dtest never does. */
    boolean peerIsJdapl() {
        return !Objects.equals(peerReadSource, peerTarget);
    }

    /** Writes the start of the source, and waits for every {@code -S}th write. */
    void write(int length) throws InterruptedException {
        if (++unsignaledWrites < resources.signalRate) {
            postWrite(length, CompletionFlags.SUPPRESS);
        } else {
            writeAndWait(length);
        }
    }

    /** Writes, and returns once the source is free again. */
    void writeAndWait(int length) throws InterruptedException {
        unsignaledWrites = 0;
        postWrite(length, CompletionFlags.DEFAULT);
        reap(Operation.RDMA_WRITE, length);
    }

    void postWrite(int length, CompletionFlags completionFlags) {
        resources
                .endpoint()
                .postRdmaWrite(
                        source, 0, length, Objects.requireNonNull(peerTarget), 0, ++requestsPosted, completionFlags);
    }

    void writeWithImmediate() throws InterruptedException {
        resources
                .endpoint()
                .postRdmaWriteWithImmediate(
                        new SegmentList().add(source, 0, options.size()),
                        Objects.requireNonNull(peerTarget),
                        0,
                        IMMEDIATE,
                        ++requestsPosted,
                        CompletionFlags.DEFAULT);
        reap(Operation.RDMA_WRITE_WITH_IMMEDIATE, options.size());
    }

    void awaitImmediate() throws InterruptedException {
        PeerChecks.requireImmediate(
                IMMEDIATE, receive(Operation.RECEIVE_IMMEDIATE, options.size()).immediateData());
    }

    /** Reads the buffer of the peer's latest triplet into the target. */
    void read() throws InterruptedException {
        resources
                .endpoint()
                .postRdmaRead(target, 0, options.size(), Objects.requireNonNull(peerReadSource), 0, ++requestsPosted);
        reap(Operation.RDMA_READ, options.size());
    }

    LocalMemoryRegion allocateSecondTarget() {
        return resources.allocateLocalTarget(options.size());
    }

    void postMessageReceive(LocalMemoryRegion into) {
        resources.endpoint().postReceive(into, 0, options.size(), receivesPosted++);
    }

    void sendMessage() {
        resources.endpoint().postSend(source, 0, options.size(), ++requestsPosted, CompletionFlags.SUPPRESS);
    }

    /** Sends, and returns once the message has arrived. */
    void sendMessageAndWait() throws InterruptedException {
        resources.endpoint().postSend(source, 0, options.size(), ++requestsPosted);
        reap(Operation.SEND, options.size());
    }

    void awaitMessage() throws InterruptedException {
        receive(Operation.RECEIVE, options.size());
    }

    boolean hasMessage() {
        return resources.receives.size() > 0;
    }

    /** Spins until the peer has changed a byte of the target, and returns its new value. No message is due meanwhile. */
    byte awaitChange(long offset, byte old) throws InterruptedException {
        for (long spins = 0; ; spins++) {
            byte value = target.getByteAcquire(offset);
            if (value != old) {
                return value;
            }
            if (SpinWait.pause(spins)) {
                requireNoEvent(resources.requests);
                requireNoEvent(resources.receives);
                sync.requirePeer();
            }
        }
    }

    /** Returns how many polls found nothing since the last call. */
    long takePolls() {
        return waiter.takeEmptyPolls();
    }

    /** This check also detects the end of the connection, which flushes the spare receives. */
    private void requireNoEvent(EventDispatcher dispatcher) throws InterruptedException {
        Optional<Event> event = dispatcher.poll();
        if (event.isPresent()) {
            throw unexpected(event.get(), "an RDMA write");
        }
    }

    private void postTriplet(LocalMemoryRegion buffer, CompletionFlags completionFlags) {
        long offset =
                (DtestResources.INCOMING_TRIPLETS + (buffer.equals(target) ? 0L : 1L)) * RemoteRegion.TRIPLET_BYTES;
        resources.triplets.put(offset, buffer.remote().toTriplet());
        resources
                .endpoint()
                .postSend(resources.triplets, offset, RemoteRegion.TRIPLET_BYTES, ++requestsPosted, completionFlags);
        report.trace("Sent the triplet of a " + buffer.remote());
    }

    private void reap(Operation operation, long length) throws InterruptedException {
        check(waiter.next(resources.requests), operation, length, requestsPosted);
    }

    private Event receive(Operation operation, long length) throws InterruptedException {
        Event event = waiter.next(resources.receives);
        check(event, operation, length, receivesTaken++);
        return event;
    }

    private void check(Event event, Operation operation, long length, long cookie) throws InterruptedException {
        if (event.status() != CompletionStatus.SUCCESS
                || event.operation() != operation
                || event.length() != length
                || event.cookie() != cookie) {
            throw unexpected(event, "a " + operation + " of " + length + " bytes with cookie " + cookie);
        }
        if (options.verbose()) {
            report.trace(operation + " " + cookie + " completed, " + length + " bytes");
        }
    }

    private CommandException unexpected(Event event, String expected) throws InterruptedException {
        if (event.status() != CompletionStatus.SUCCESS) {
            return sync.failure(event, CommandException::ofSizedTest);
        }
        return new CommandException("expected " + expected + ", but got a " + event.operation() + " of "
                + event.length() + " bytes with cookie " + event.cookie() + "; both sides need the same flags");
    }
}
