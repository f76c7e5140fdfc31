package org.jdapl.tools.dtest;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dtest.common.PrivateDataPattern;
import org.jdapl.tools.pair.OutOfBandSync;
import org.jdapl.tools.pair.SpinWait;
import org.jspecify.annotations.Nullable;

/** The connection as the phases of dtest use it: its opening, its triplets, and its checked completions. */
final class DtestConnection {
    private static final int IMMEDIATE = 0x7777;

    final LocalMemoryRegion target;
    final LocalMemoryRegion source;

    private final DtestResources resources;
    private final OutOfBandSync meeting;
    private final DtestOptions flags;
    private final Role role;
    private final DtestReport report;

    private @Nullable RemoteRegion peerTarget;
    private @Nullable RemoteRegion peerOffer;
    private long requestsPosted;
    private long receivesPosted = DtestResources.INCOMING_TRIPLETS;
    private long receivesTaken;
    private int quietWrites;
    private long polls;

    DtestConnection(
            DtestResources resources, OutOfBandSync meeting, DtestOptions flags, Role role, DtestReport report) {
        this.resources = resources;
        this.meeting = meeting;
        this.flags = flags;
        this.role = role;
        this.report = report;
        target = resources.target;
        source = resources.source;
        BufferPattern.UNTOUCHED_TARGET.writeTo(target);
        BufferPattern.UNTOUCHED_SOURCE.writeTo(source);
    }

    /** Connects with the ramps, and exchanges the first triplets. From here on the peer may write. */
    void open() throws InterruptedException {
        if (role == Role.SERVER) {
            Endpoint endpoint = resources.newEndpoint();
            ConnectionRequest request = meeting.awaitRequest(resources.adapter);
            PrivateDataPattern.REQUEST.check(request.privateData());
            TimeUnit.SECONDS.sleep(flags.delaySeconds);
            meeting.accept(request, endpoint, PrivateDataPattern.ACCEPT.bytes());
        } else {
            long start = System.nanoTime();
            Event established = meeting.connect(resources::newEndpoint, PrivateDataPattern.REQUEST.bytes())
                    .established();
            resources.timings.addSince("connect", start);
            PrivateDataPattern.ACCEPT.check(established.privateData());
        }
        report.say("CONNECTED!");
        postTriplet(target, CompletionFlags.DEFAULT);
        reap(Operation.SEND, RemoteRegion.TRIPLET_BYTES);
        awaitTriplet();
        peerTarget = peerOffer;
    }

    void part() throws InterruptedException {
        report.trace(role == Role.SERVER ? "Server waiting for disconnect..." : "Disconnecting");
        meeting.part(resources.endpoint());
    }

    /** Tells the peer that a phase is over, and which buffer it may read. */
    void sendTriplet(LocalMemoryRegion buffer) {
        postTriplet(buffer, CompletionFlags.SUPPRESS);
    }

    void awaitTriplet() throws InterruptedException {
        long slot = receivesTaken;
        receive(Operation.RECEIVE, RemoteRegion.TRIPLET_BYTES);
        byte[] triplet = new byte[RemoteRegion.TRIPLET_BYTES];
        resources.triplets.get(slot * triplet.length, triplet);
        RemoteRegion offer = RemoteRegion.fromTriplet(triplet);
        report.trace("Received the triplet of a " + offer);
        if (offer.length() != flags.size()) {
            throw new CommandException("the peer's buffer has " + offer.length() + " bytes and ours " + flags.size()
                    + "; give both sides the same -b and mode");
        }
        peerOffer = offer;
    }

    /** Tells whether the peer has offered a second buffer for our reads, which C's dtest never does. */
    boolean peerIsJdapl() {
        return !Objects.equals(peerOffer, peerTarget);
    }

    /** Writes the start of the source, and waits for every {@code -S}th write. */
    void write(int length) throws InterruptedException {
        if (++quietWrites < resources.signalRate) {
            postWrite(length, CompletionFlags.SUPPRESS);
        } else {
            writeAndWait(length);
        }
    }

    /** Writes, and returns once the source is free again. */
    void writeAndWait(int length) throws InterruptedException {
        quietWrites = 0;
        postWrite(length, CompletionFlags.DEFAULT);
        reap(Operation.RDMA_WRITE, length);
    }

    void postWrite(int length, CompletionFlags how) {
        resources
                .endpoint()
                .postRdmaWrite(source, 0, length, Objects.requireNonNull(peerTarget), 0, ++requestsPosted, how);
    }

    void writeWithImmediate() throws InterruptedException {
        resources
                .endpoint()
                .postRdmaWriteWithImmediate(
                        new SegmentList().add(source, 0, flags.size()),
                        Objects.requireNonNull(peerTarget),
                        0,
                        IMMEDIATE,
                        ++requestsPosted,
                        CompletionFlags.DEFAULT);
        reap(Operation.RDMA_WRITE_WITH_IMMEDIATE, flags.size());
    }

    void awaitImmediate() throws InterruptedException {
        int value = receive(Operation.RECEIVE_IMMEDIATE, flags.size()).immediateData();
        if (value != IMMEDIATE) {
            throw new CommandException(Text.format("wrong data in the immediate: 0x%x, not 0x%x", value, IMMEDIATE));
        }
    }

    /** Reads the buffer of the peer's latest triplet into the target. */
    void read() throws InterruptedException {
        resources
                .endpoint()
                .postRdmaRead(target, 0, flags.size(), Objects.requireNonNull(peerOffer), 0, ++requestsPosted);
        reap(Operation.RDMA_READ, flags.size());
    }

    void postMessageReceive() {
        resources.endpoint().postReceive(target, 0, flags.size(), receivesPosted++);
    }

    void sendMessage() {
        resources.endpoint().postSend(source, 0, flags.size(), ++requestsPosted, CompletionFlags.SUPPRESS);
    }

    void awaitMessage() throws InterruptedException {
        receive(Operation.RECEIVE, flags.size());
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
                meeting.requirePeer();
            }
        }
    }

    /** Returns how many polls found nothing since the last call. */
    long takePolls() {
        long count = polls;
        polls = 0;
        return count;
    }

    /** The end of the connection shows here too: it flushes the spare receives. */
    private void requireNoEvent(EventDispatcher dispatcher) throws InterruptedException {
        Optional<Event> event = dispatcher.poll();
        if (event.isPresent()) {
            throw unexpected(event.get(), "an RDMA write");
        }
    }

    private void postTriplet(LocalMemoryRegion buffer, CompletionFlags how) {
        long offset =
                (DtestResources.INCOMING_TRIPLETS + (buffer.equals(target) ? 0L : 1L)) * RemoteRegion.TRIPLET_BYTES;
        resources.triplets.put(offset, buffer.remote().toTriplet());
        resources.endpoint().postSend(resources.triplets, offset, RemoteRegion.TRIPLET_BYTES, ++requestsPosted, how);
        report.trace("Sent the triplet of a " + buffer.remote());
    }

    private void reap(Operation operation, long length) throws InterruptedException {
        check(next(resources.requests), operation, length, requestsPosted);
    }

    private Event receive(Operation operation, long length) throws InterruptedException {
        Event event = next(resources.receives);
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
        if (flags.verbose) {
            report.trace(operation + " " + cookie + " completed, " + length + " bytes");
        }
    }

    private CommandException unexpected(Event event, String expected) throws InterruptedException {
        if (event.status() != CompletionStatus.SUCCESS) {
            return meeting.failure(event);
        }
        return new CommandException("expected " + expected + ", but got a " + event.operation() + " of "
                + event.length() + " bytes with cookie " + event.cookie() + "; do both sides have the same flags?");
    }

    private Event next(EventDispatcher dispatcher) throws InterruptedException {
        NotificationObject notification = resources.notification;
        if (notification == null && !flags.polling) {
            return meeting.await(dispatcher);
        }
        for (long spins = 0; ; spins++) {
            if (notification != null && notification.await(OutOfBandSync.TICK).isEmpty()) {
                meeting.requirePeer();
                continue;
            }
            // The notification may have been for the other dispatcher.
            Optional<Event> event = dispatcher.poll();
            if (event.isPresent()) {
                return event.get();
            }
            polls++;
            if (SpinWait.pause(spins)) {
                meeting.requirePeer();
            }
        }
    }
}
