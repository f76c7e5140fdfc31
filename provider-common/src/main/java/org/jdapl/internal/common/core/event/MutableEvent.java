package org.jdapl.internal.common.core.event;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Optional;
import java.util.OptionalLong;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.device.address.DatagramSource;
import org.jdapl.internal.common.os.VarHandles;
import org.jspecify.annotations.Nullable;

/**
 * An event. It is either a slot that an {@link EventQueue} reuses and lends to a handler, or a copy that never changes.
 * Enums are kept as ordinals, because storing a reference costs a GC write barrier.
 */
@SuppressWarnings("EnumOrdinal")
public final class MutableEvent implements Event {
    private static final EventType[] TYPES = EventType.values();
    private static final Operation[] OPERATIONS = Operation.values();
    private static final CompletionStatus[] STATUSES = CompletionStatus.values();
    private static final int COMPLETION = EventType.COMPLETION.ordinal();
    private static final int SOFTWARE = EventType.SOFTWARE.ordinal();
    private static final int CONNECTION_REQUEST = EventType.CONNECTION_REQUEST.ordinal();
    private static final int SUCCESS = CompletionStatus.SUCCESS.ordinal();
    private static final byte[] NO_DATA = {};
    private static final VarHandle LENT = VarHandles.handle(MethodHandles.lookup(), "lent", boolean.class);

    private int type;
    private int operation;
    private int status;
    private int immediateData;
    private long cookie;
    private long length;
    private boolean hasSender;
    private volatile boolean lent;
    private @Nullable DatagramSource sender;
    private @Nullable EventSource source;
    private @Nullable Details details;

    /** The source, if {@link #setSuccess} has set this event. */
    private @Nullable EventSource plainSource;

    /** Why a completion failed. It is stale in any other event, which saves a success the store. */
    private String failure = "";

    /**
     * The fields of connection events and asynchronous events.
     *
     * @param subject a connection request, an address handle, an SRQ or an EVD
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared, and its data is never changed.
    private record Details(
            @Nullable Endpoint endpoint,
            @Nullable Resource subject,
            @Nullable IaAddress peer,
            OptionalLong qualifier,
            byte[] privateData,
            String reason) {}

    public static MutableEvent async(EventType type, @Nullable Resource subject, String reason) {
        return of(
                type,
                new Details(
                        subject instanceof Endpoint endpoint ? endpoint : null,
                        subject,
                        null,
                        OptionalLong.empty(),
                        NO_DATA,
                        reason));
    }

    public static MutableEvent connection(
            EventType type,
            Endpoint endpoint,
            @Nullable IaAddress peer,
            OptionalLong qualifier,
            byte[] privateData,
            String reason) {
        return of(type, new Details(endpoint, null, peer, qualifier, privateData, reason));
    }

    public static MutableEvent resolved(
            EventType type,
            Endpoint endpoint,
            IaAddress peer,
            OptionalLong qualifier,
            byte[] privateData,
            DatagramPeer handle) {
        return of(type, new Details(endpoint, handle, peer, qualifier, privateData, ""));
    }

    public static <R extends Resource & ConnectionRequest> MutableEvent connectionRequest(R request) {
        return of(
                EventType.CONNECTION_REQUEST,
                new Details(null, request, request.remoteAddress(), OptionalLong.empty(), request.privateData(), ""));
    }

    private static MutableEvent of(EventType type, Details details) {
        MutableEvent event = new MutableEvent();
        event.type = type.ordinal();
        event.details = details;
        return event;
    }

    public void setCompletion(
            EventSource source,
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
        hasSender = false;
        setReferences(source, null);
    }

    /** Like {@link #setCompletion}, for a send or a receive that has succeeded. */
    @SuppressWarnings("ReferenceEquality")
    public void setSuccess(EventSource source, long cookie, boolean receive, long length) {
        // A slot has usually held such an event of the same source before.
        if (plainSource != source) {
            setCompletion(
                    source, cookie, receive ? Operation.RECEIVE : Operation.SEND, CompletionStatus.SUCCESS, length, 0);
            plainSource = source;
        }
        setNextSuccess(cookie, length);
    }

    void setNextSuccess(long nextCookie, long nextLength) {
        cookie = nextCookie;
        length = nextLength;
    }

    /** Gives a completion that has not succeeded its reason. */
    public void setFailure(String reason) {
        failure = reason;
    }

    public void setSender(DatagramSource from) {
        if (sender == null) {
            sender = new DatagramSource();
        }
        sender.set(from);
        hasSender = true;
    }

    void setSoftware(long cookie) {
        type = SOFTWARE;
        this.cookie = cookie;
        hasSender = false;
        setReferences(null, null);
    }

    public void set(MutableEvent other) {
        type = other.type;
        operation = other.operation;
        status = other.status;
        immediateData = other.immediateData;
        cookie = other.cookie;
        length = other.length;
        hasSender = false;
        if (other.hasSender) {
            setSender(other.requireSender());
        }
        if (other.isFailedCompletion()) {
            failure = other.failure;
        }
        setReferences(other.source, other.details);
    }

    @SuppressWarnings("ReferenceEquality") // The comparisons only save stores.
    private void setReferences(@Nullable EventSource newSource, @Nullable Details newDetails) {
        plainSource = null;
        if (source != newSource) {
            source = newSource;
        }
        if (details != newDetails) {
            details = newDetails;
        }
    }

    /** Frees a completion's slot in its work queue. The source asserts that the queue lock is held. */
    void markTaken() {
        if (source != null) {
            source.eventTaken();
        }
    }

    /** Keeps the event queue from reusing this slot while a handler reads it. */
    void lend() {
        LENT.set(this, true);
    }

    /** Ends the loan. The release store lets the handler's thread do so without the queue lock. */
    void giveBack() {
        LENT.setRelease(this, false);
    }

    boolean isLent() {
        return lent;
    }

    <T> Optional<T> subject(Class<T> kind) {
        return Optional.ofNullable(details)
                .map(Details::subject)
                .filter(kind::isInstance)
                .map(kind::cast);
    }

    @Override
    public EventType type() {
        return TYPES[type];
    }

    @Override
    public Endpoint endpoint() {
        Endpoint endpoint = endpointIfAny();
        if (endpoint == null) {
            throw lacks("endpoint");
        }
        return endpoint;
    }

    @Override
    public long cookie() {
        if (type != SOFTWARE) {
            requireCompletion("cookie");
        }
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
        return status == SUCCESS ? CompletionStatus.SUCCESS : STATUSES[status];
    }

    @Override
    public long length() {
        requireCompletion("length");
        return length;
    }

    @Override
    public int immediateData() {
        return valueOf(Operation.RECEIVE_IMMEDIATE, "immediate data");
    }

    @Override
    public int invalidatedKey() {
        return valueOf(Operation.RECEIVE_INVALIDATE, "invalidated key");
    }

    @Override
    public IaAddress sender() {
        DatagramSource from = requireSender();
        return new QueuePairAddress(from.port(), from.queuePair()).toDatagramAddress();
    }

    @Override
    public boolean isFrom(AddressHandle peer) {
        DatagramSource from = requireSender();
        QueuePairAddress target =
                peer instanceof DatagramPeer ours ? ours.target() : QueuePairAddress.of(peer.address());
        return from.is(target.port(), target.number());
    }

    @Override
    public AddressHandle addressHandle() {
        return subject(AddressHandle.class).orElseThrow(() -> lacks("address handle"));
    }

    @Override
    public IaAddress remoteAddress() {
        return Optional.ofNullable(details).map(Details::peer).orElseThrow(() -> lacks("remote address"));
    }

    @Override
    public OptionalLong remoteQualifier() {
        return details == null ? OptionalLong.empty() : details.qualifier();
    }

    @Override
    public SharedReceiveQueue sharedReceiveQueue() {
        return subject(SharedReceiveQueue.class).orElseThrow(() -> lacks("shared receive queue"));
    }

    @Override
    public Optional<EventDispatcher> overflowedDispatcher() {
        if (type() != EventType.DISPATCHER_OVERFLOW) {
            throw lacks("dispatcher");
        }
        return subject(EventDispatcher.class);
    }

    @Override
    public ConnectionRequest request() {
        return subject(ConnectionRequest.class).orElseThrow(() -> lacks("connection request"));
    }

    @Override
    public byte[] privateData() {
        return details == null ? new byte[0] : details.privateData().clone();
    }

    @Override
    public String reason() {
        if (isFailedCompletion()) {
            return failure;
        }
        return details == null ? "" : details.reason();
    }

    @Override
    public MutableEvent copy() {
        MutableEvent copy = new MutableEvent();
        copy.set(this);
        return copy;
    }

    @Override
    public String toString() {
        Endpoint endpoint = endpointIfAny();
        if (type == COMPLETION) {
            return "COMPLETION of " + operation() + " on " + endpoint + ": " + status() + ", " + length
                    + " bytes, cookie " + cookie + (isFailedCompletion() ? ": " + failure : "");
        }
        if (type == SOFTWARE) {
            return "SOFTWARE with cookie " + cookie;
        }
        return type() + (endpoint == null ? "" : " on " + endpoint) + (reason().isEmpty() ? "" : ": " + reason());
    }

    boolean isConnectionRequest() {
        return type == CONNECTION_REQUEST;
    }

    private boolean isFailedCompletion() {
        return type == COMPLETION && status != SUCCESS;
    }

    private @Nullable Endpoint endpointIfAny() {
        if (source != null) {
            return source.endpoint();
        }
        return details == null ? null : details.endpoint();
    }

    private int valueOf(Operation carrier, String field) {
        if (type != COMPLETION || operation != carrier.ordinal()) {
            throw lacks(field);
        }
        return immediateData;
    }

    private DatagramSource requireSender() {
        if (!hasSender || sender == null) {
            throw lacks("sender");
        }
        return sender;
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
