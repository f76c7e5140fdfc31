package org.jdapl.internal.common.core;

import java.util.Optional;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/**
 * One event: a reused slot of a queue, a handler's view, or a copy that no one changes. Enums are kept as ordinals, since
 * storing a reference costs a collector's barrier.
 */
@SuppressWarnings("EnumOrdinal")
final class EventRecord implements Event {
    private static final EventType[] TYPES = EventType.values();
    private static final Operation[] OPERATIONS = Operation.values();
    private static final CompletionStatus[] STATUSES = CompletionStatus.values();
    private static final int COMPLETION = EventType.COMPLETION.ordinal();
    private static final int RECEIVE = Operation.RECEIVE.ordinal();
    private static final int RECEIVE_IMMEDIATE = Operation.RECEIVE_IMMEDIATE.ordinal();

    private int type;
    private int operation;
    private int status;
    private int immediateData;
    private long cookie;
    private long length;
    private @Nullable ReliableEndpoint endpoint;
    private @Nullable Details details;

    /** What events other than completions carry. */
    private static final class Details {
        final byte[] privateData;
        final String reason;
        final @Nullable PendingRequest request;

        Details(byte[] privateData, String reason, @Nullable PendingRequest request) {
            this.privateData = privateData;
            this.reason = reason;
            this.request = request;
        }
    }

    static EventRecord notice(EventType type, @Nullable ReliableEndpoint endpoint, String reason) {
        return connection(type, endpoint, new byte[0], reason);
    }

    static EventRecord connection(
            EventType type, @Nullable ReliableEndpoint endpoint, byte[] privateData, String reason) {
        EventRecord event = new EventRecord();
        event.type = type.ordinal();
        event.endpoint = endpoint;
        event.details = new Details(privateData, reason, null);
        return event;
    }

    static EventRecord of(PendingRequest request) {
        EventRecord event = new EventRecord();
        event.type = EventType.CONNECTION_REQUEST.ordinal();
        event.details = new Details(request.privateData(), "", request);
        return event;
    }

    void setCompletion(
            ReliableEndpoint endpoint,
            long cookie,
            Operation operation,
            CompletionStatus status,
            long length,
            int immediateData) {
        type = COMPLETION;
        this.operation = operation.ordinal();
        this.status = status.ordinal();
        this.immediateData = immediateData;
        this.cookie = cookie;
        this.length = length;
        setReferences(endpoint, null);
    }

    void set(EventRecord other) {
        type = other.type;
        operation = other.operation;
        status = other.status;
        immediateData = other.immediateData;
        cookie = other.cookie;
        length = other.length;
        setReferences(other.endpoint, other.details);
    }

    private void setReferences(@Nullable ReliableEndpoint newEndpoint, @Nullable Details newDetails) {
        if (endpoint != newEndpoint) {
            endpoint = newEndpoint;
        }
        if (details != newDetails) {
            details = newDetails;
        }
    }

    /** With the queue lock: gives a completion's place in its work queue back. */
    void markTaken() {
        if (type == COMPLETION && endpoint != null) {
            (operation == RECEIVE || operation == RECEIVE_IMMEDIATE ? endpoint.receives : endpoint.requests)
                    .eventTaken();
        }
    }

    Optional<PendingRequest> pendingRequest() {
        return Optional.ofNullable(details == null ? null : details.request);
    }

    @Override
    public EventType type() {
        return TYPES[type];
    }

    @Override
    public Endpoint endpoint() {
        if (endpoint == null) {
            throw lacks("endpoint");
        }
        return endpoint;
    }

    @Override
    public long cookie() {
        requireCompletion("cookie");
        return cookie;
    }

    @Override
    public Operation operation() {
        requireCompletion("operation");
        return OPERATIONS[operation];
    }

    @Override
    public CompletionStatus status() {
        requireCompletion("status");
        return STATUSES[status];
    }

    @Override
    public long length() {
        requireCompletion("length");
        return length;
    }

    @Override
    public int immediateData() {
        if (type != COMPLETION || operation != RECEIVE_IMMEDIATE) {
            throw lacks("immediate data");
        }
        return immediateData;
    }

    @Override
    public ConnectionRequest request() {
        if (details == null || details.request == null) {
            throw lacks("connection request");
        }
        return details.request;
    }

    @Override
    public byte[] privateData() {
        return details == null ? new byte[0] : details.privateData.clone();
    }

    @Override
    public String reason() {
        return details == null ? "" : details.reason;
    }

    @Override
    public EventRecord copy() {
        EventRecord copy = new EventRecord();
        copy.set(this);
        return copy;
    }

    @Override
    public String toString() {
        if (type == COMPLETION) {
            return "COMPLETION of " + operation() + " on " + endpoint + ": " + status() + ", " + length
                    + " bytes, cookie " + cookie;
        }
        return type() + (endpoint == null ? "" : " on " + endpoint) + (reason().isEmpty() ? "" : ": " + reason());
    }

    private void requireCompletion(String field) {
        if (type != COMPLETION) {
            throw lacks(field);
        }
    }

    private DatException lacks(String field) {
        return new DatException(ReturnType.INVALID_STATE, "this event has no " + field + ": " + this);
    }
}
