package org.jdapl.tools.dapltest.run;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint, with counts of what it has posted and what has completed. A wait fails only if the connection has ended
 * without the awaited event, so the peer may disconnect as soon as it has sent its last message.
 */
public final class TestConnection {
    /** Stands for the length of a message that may be shorter than its receive. */
    static final int ANY_LENGTH = 0;

    /** A cookie holds the connection's index in its group, and above that the length that a receive must have. */
    private static final int INDEX_BITS = 16;

    private static final int MESSAGE_RECEIVES = 2;

    private final ConnectionGroup group;
    private final int index;
    private final String name;
    private final Endpoint endpoint;
    private final int messageBytes;

    /** Holds the messages that are received, by turns, and after them the one that is sent. */
    private final LocalMemoryRegion messages;

    private @Nullable ServicePoint listener;
    private @Nullable Event established;
    private @Nullable Event end;
    private @Nullable CommandException failure;
    private byte[] privateData = new byte[0];
    private int messagesExpected;
    private int messagesTaken;
    private long untakenReceives;
    private long outstandingRequests;

    TestConnection(ConnectionGroup group, int index, String name, Endpoint endpoint, int messageBytes) {
        this.group = group;
        this.index = index;
        this.name = name;
        this.endpoint = endpoint;
        this.messageBytes = messageBytes;
        messages = endpoint.zone().allocate((MESSAGE_RECEIVES + 1L) * messageBytes, Privilege.LOCAL_WRITE);
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    /** Opens a service point, whose first request this connection accepts during any later wait of its group. */
    ServicePoint listen(long qualifier, boolean reserved) {
        EventDispatcher events = endpoint.options().connectionDispatcher();
        listener = reserved
                ? events.adapter().createReservedServicePoint(qualifier, events, endpoint)
                : events.adapter().createPublicServicePoint(qualifier, events);
        return listener;
    }

    /** Starts to connect. */
    public void connect(IaAddress server, long qualifier, byte[] privateData) {
        endpoint.connect(server, qualifier, group.side().timeout(), privateData);
    }

    /** Waits until a connect has succeeded or failed, and returns the event that says which. */
    public Event awaitOutcome() throws InterruptedException {
        while (established == null && end == null) {
            group.requireNoneEnded("the opening of " + name);
            group.takeEvents("the " + group.side().peer() + " to open " + name);
        }
        return established != null ? established : Objects.requireNonNull(end);
    }

    public void awaitEstablished() throws InterruptedException {
        Event outcome = awaitOutcome();
        if (outcome.type() != EventType.ESTABLISHED) {
            throw new CommandException("cannot open " + name + ": " + Text.describe(outcome));
        }
    }

    /** Posts a receive for a message of the protocol, which must have this length. Two can be posted at a time. */
    public void expectMessage(int length) {
        endpoint.postReceive(
                messages,
                (long) (messagesExpected++ % MESSAGE_RECEIVES) * messageBytes,
                length == ANY_LENGTH ? messageBytes : length,
                cookie(length));
    }

    /** Waits for the next receive, which {@link #expectMessage} has posted, and returns all of its buffer. */
    public byte[] awaitMessage(String what) throws InterruptedException {
        awaitReceive(what);
        byte[] message = new byte[messageBytes];
        messages.get((long) (messagesTaken++ % MESSAGE_RECEIVES) * messageBytes, message);
        return message;
    }

    /** Posts the send of a message of the protocol, from index 0 to its limit, once the earlier one has completed. */
    public void sendMessage(ByteBuffer message) throws InterruptedException {
        awaitRequests("the completion of a message");
        long offset = (long) MESSAGE_RECEIVES * messageBytes;
        messages.put(offset, message, 0, message.limit());
        endpoint.postSend(messages, offset, message.limit(), nextRequest());
    }

    /** Waits for the terminal event, which may be any. */
    public void awaitEnd() throws InterruptedException {
        while (end == null) {
            group.takeEvents("the end of " + name);
        }
    }

    /** Waits for the terminal event, or until a time has passed. */
    public void awaitEndWithin(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        for (long left = limit.toNanos(); end == null && left > 0; left = deadline - System.nanoTime()) {
            group.takeEventsWithin(Duration.ofNanos(left));
        }
    }

    /** Counts a request that is about to be posted, and returns its cookie. */
    long nextRequest() {
        outstandingRequests++;
        return index;
    }

    /** Returns the cookie of a receive that must complete with this length. */
    long cookie(long length) {
        return length << INDEX_BITS | index;
    }

    static int indexOf(long cookie) {
        return (int) cookie & ((1 << INDEX_BITS) - 1);
    }

    long outstandingRequests() {
        return outstandingRequests;
    }

    void awaitReceive(String what) throws InterruptedException {
        while (untakenReceives == 0) {
            takeEvents(what);
        }
        untakenReceives--;
    }

    /** Waits until all requests have succeeded. */
    void awaitRequests(String what) throws InterruptedException {
        while (outstandingRequests > 0) {
            takeEvents(what);
        }
    }

    void awaitRequestsOrEnd() throws InterruptedException {
        while (outstandingRequests > 0 && end == null) {
            group.takeEvents("the completion of the last message on " + name);
        }
    }

    /** Waits for events of the group, unless this connection can have no more successes. */
    void takeEvents(String awaited) throws InterruptedException {
        requireNotEnded(awaited);
        group.takeEvents(awaited);
    }

    void requireNotEnded(String awaited) {
        if (failure != null) {
            throw failure;
        }
        if (end != null) {
            throw new CommandException(name + " ended before " + awaited + ": " + Text.describe(end) + "; the "
                    + group.side().peer() + "'s output may say why");
        }
    }

    boolean isSubjectOf(Event event) {
        return event.type() == EventType.CONNECTION_REQUEST
                ? event.request().servicePoint().equals(listener)
                : endpoint.equals(event.endpoint());
    }

    void onConnectionEvent(Event event) {
        if (event.type() == EventType.CONNECTION_REQUEST) {
            answer(event.request());
        } else if (event.type() == EventType.ESTABLISHED) {
            established = event.copy();
        } else if (event.type().isTerminal()) {
            end = event.copy();
        }
    }

    /** A flushed operation is left uncounted, since the terminal event that follows says more. */
    void onCompletion(Event completion) {
        if (failure != null || completion.status() == CompletionStatus.FLUSHED) {
            return;
        }
        long expected = completion.cookie() >>> INDEX_BITS;
        if (completion.status() != CompletionStatus.SUCCESS) {
            fail(CommandException.of(completion).getMessage());
        } else if (completion.operation() == Operation.SEND
                || completion.operation() == Operation.RDMA_WRITE
                || completion.operation() == Operation.RDMA_READ) {
            outstandingRequests--;
        } else if (completion.operation() != Operation.RECEIVE) {
            fail("expected a message, but got a " + completion.operation());
        } else if (expected != ANY_LENGTH && completion.length() != expected) {
            fail("expected a message of " + expected + " bytes, but got one of " + completion.length());
        } else {
            untakenReceives++;
        }
    }

    private void fail(@Nullable String cause) {
        failure = new CommandException("on " + name + ", " + cause);
    }

    private void answer(ConnectionRequest request) {
        if (request.servicePoint().isClosed()) {
            // This request was queued behind the one that has been accepted.
            request.reject();
            return;
        }
        request.accept(endpoint);
        request.servicePoint().close();
        privateData = request.privateData();
    }

    /** Returns the private data of the request that this connection has accepted. */
    byte[] privateData() {
        return privateData;
    }
}
