package org.jdapl.dat;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * One end of a reliable connection, or a sender and receiver of datagrams (C's EP). All methods may be called from a
 * handler. None waits for the peer, with these exceptions on {@code scif0}, which hold up only the calling thread.
 * Closing or disconnecting waits a moment for a copy that the peer is in the middle of. Datagrams get a moment to find
 * room at a slow receiver when the endpoint closes, and when {@code postSendTo} finds the queue full of suppressed
 * ones.
 *
 * <p>Requests (sends, RDMA and atomic operations) complete in the order of posting, and so do receives. The memory of
 * an operation belongs to the adapter until the operation completes. Its cookie is returned unchanged in its event. An
 * operation that fails breaks the connection and flushes the rest. A send waits, with all requests behind it, until the
 * peer has posted a receive, except on iWARP, which lacks {@link Capability#SEND_WAITS_FOR_RECEIVE}. Posting allocates nothing. On a full queue, {@code post...} throws
 * {@code INSUFFICIENT_RESOURCES} and {@code tryPost...} returns false.
 *
 * <p>A connection or an attempt ends with exactly one {@linkplain EventType#isTerminal terminal} event, which follows
 * all its completions on that dispatcher. Closing ({@code dat_ep_free}) disconnects abruptly, and queues those events
 * at once. An operation that is posted after the connection has ended is flushed at once, behind the terminal event, so
 * nothing that a peer does makes a post throw. Before the connection is made, and during this side's own disconnect, a
 * request throws {@code INVALID_STATE}. An operation may have 0 bytes.
 *
 * <p>A {@linkplain ServiceType#DATAGRAM datagram} endpoint sends, by {@code postSendTo}, and receives from its
 * creation. Its connects and accepts only fetch address handles; any number can be pending, and each ends with one
 * event. If one of its operations fails, the outstanding operations are flushed, {@link EventType#ENDPOINT_BROKEN}
 * reports the failure, and the endpoint stays usable at the same address. On a card that cannot restart it, such as
 * Intel's, it becomes {@link EndpointState#DISCONNECTED} instead. A datagram that is too long for the next
 * receive is lost, and may fail that receive with {@link CompletionStatus#LOCAL_LENGTH}.
 */
public interface Endpoint extends DatObject {
    /**
     * The bytes in front of each received datagram, for the global route header (GRH). A receive needs room for these
     * bytes.
     */
    int DATAGRAM_HEADER_BYTES = 40;

    /** Returns the name that {@link #setName} gave this endpoint. */
    default Optional<String> name() {
        return Optional.empty();
    }

    /**
     * Names this endpoint, for example after its peer. The name appears in messages, logs, Flight Recorder events and
     * JMX, and is not sent to the peer. A provider that keeps no names ignores it.
     *
     * @param name at most 256 characters; an empty one removes the name
     */
    default void setName(String name) {}

    /** Returns the zone that this endpoint belongs to. */
    ProtectionZone zone();

    /** Returns the options that this endpoint was created with, or last modified to ({@code dat_ep_query}). */
    EndpointOptions options();

    /** Returns its state ({@code dat_ep_get_status}). A closed endpoint is disconnected. */
    EndpointState state();

    /** Returns the address of the peer's adapter, once a connect or accept has begun ({@code dat_ep_query}). */
    Optional<IaAddress> remoteAddress();

    /** Returns the qualifier that it connected to, if it is the side that connected ({@code dat_ep_query}). */
    OptionalLong remoteQualifier();

    /**
     * Returns the adapter's address. A datagram endpoint returns its own address instead, at which peers can send to
     * it.
     */
    IaAddress localAddress();

    /** Returns how many requests are not known to have finished: 0 is C's idle ({@code dat_ep_get_status}). */
    int outstandingRequests();

    /**
     * Tells whether the oldest unfinished request is known to wait for the peer to post a receive. Only {@code scif0}
     * can know that: an RDMA card retries such a request silently, and this method then returns false.
     */
    default boolean waitsForPeersReceive() {
        return false;
    }

    /** Returns how many receives it holds that have not finished ({@code dat_ep_get_status}, {@code dat_ep_recv_query}). */
    int outstandingReceives();

    /** Returns this endpoint's counters since its creation, even after it is closed. */
    Counters counters();

    /** Changes its options, and keeps its zone. */
    default void modify(EndpointOptions options) {
        modify(zone(), options);
    }

    /**
     * Changes the zone and options of a reliable endpoint that has not begun to connect or accept ({@code dat_ep_modify}).
     * Its receives stay posted. A call that throws changes nothing.
     *
     * @throws DatException {@code INVALID_STATE} in another state, or if those receives do not fit the new zone or options
     */
    void modify(ProtectionZone zone, EndpointOptions options);

    /**
     * Makes a disconnected endpoint unconnected, for another connection ({@code dat_ep_reset}). Events that are queued stay
     * valid. Does nothing if it is unconnected.
     */
    void reset();

    /** Starts to connect, with no private data. */
    default void connect(IaAddress address, long qualifier, Duration timeout) {
        connect(address, qualifier, timeout, new byte[0]);
    }

    /**
     * Starts to connect to a service point ({@code dat_ep_connect}). The outcome is {@link EventType#ESTABLISHED}, for a
     * datagram endpoint {@link EventType#LISTENER_RESOLVED}, or a terminal event.
     *
     * @param timeout how long the listener has to answer; positive
     * @param privateData for the listener; at most {@link AdapterAttributes#maxPrivateDataSize} bytes
     */
    void connect(IaAddress address, long qualifier, Duration timeout, byte[] privateData);

    /** Starts to connect to the same service point as another, connected endpoint ({@code dat_ep_dup_connect}). */
    void connectLike(Endpoint connected, Duration timeout, byte[] privateData);

    /**
     * Ends the connection or the attempt abruptly, and flushes what is outstanding ({@code dat_ep_disconnect}). Both
     * sides get {@link EventType#DISCONNECTED}. This side gets the event once the peer has answered, or has been silent
     * for about 3 s. The call does nothing if the connection has already ended, or on a datagram endpoint.
     */
    void disconnect();

    /**
     * Lets the outstanding requests finish, then disconnects ({@code dat_ep_disconnect} with the graceful flag).
     *
     * @param timeout after which the disconnect becomes abrupt, and its event no longer waits for the peer to answer
     */
    void disconnectGracefully(Duration timeout);

    /** Queues memory for the peer's next message ({@code dat_ep_post_recv}). Allowed in every state, unless its receives are shared. */
    default void postReceive(LocalMemoryRegion region, long offset, long length, long cookie) {
        requireReceiveTaken(tryPostReceive(region, offset, length, cookie));
    }

    /** Queues segments that the peer's next message fills in order. */
    default void postReceive(SegmentList segments, long cookie) {
        requireReceiveTaken(tryPostReceive(segments, cookie));
    }

    /** Posts a receive unless the queue is full. */
    default boolean tryPostReceive(LocalMemoryRegion region, long offset, long length, long cookie) {
        return tryPostReceive(region, offset, length, cookie, CompletionFlags.DEFAULT);
    }

    /** Posts a scattered receive unless the queue is full. */
    default boolean tryPostReceive(SegmentList segments, long cookie) {
        return tryPostReceive(segments, cookie, CompletionFlags.DEFAULT);
    }

    /** Posts a receive with flags, of which only {@link CompletionFlags#UNSIGNALLED} applies. */
    default void postReceive(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        requireReceiveTaken(tryPostReceive(region, offset, length, cookie, flags));
    }

    /** Posts a scattered receive with flags. */
    default void postReceive(SegmentList segments, long cookie, CompletionFlags flags) {
        requireReceiveTaken(tryPostReceive(segments, cookie, flags));
    }

    /** Posts a receive with flags unless the queue is full. */
    boolean tryPostReceive(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

    /** Posts a scattered receive with flags unless the queue is full. */
    boolean tryPostReceive(SegmentList segments, long cookie, CompletionFlags flags);

    /** Sends a message into the peer's next receive ({@code dat_ep_post_send}). */
    default void postSend(LocalMemoryRegion region, long offset, long length, long cookie) {
        postSend(region, offset, length, cookie, CompletionFlags.DEFAULT);
    }

    /** Sends a message, with flags. */
    default void postSend(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        requireRequestTaken(tryPostSend(region, offset, length, cookie, flags));
    }

    /** Sends segments as one message, with no flags. */
    default void postSend(SegmentList segments, long cookie) {
        postSend(segments, cookie, CompletionFlags.DEFAULT);
    }

    /** Sends segments as one message. */
    default void postSend(SegmentList segments, long cookie, CompletionFlags flags) {
        requireRequestTaken(tryPostSend(segments, cookie, flags));
    }

    /** Posts a send unless the queue is full. */
    boolean tryPostSend(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

    /** Posts a gathered send unless the queue is full. */
    boolean tryPostSend(SegmentList segments, long cookie, CompletionFlags flags);

    /**
     * Sends a datagram of at most the MTU ({@code dat_ib_post_send_ud}). The completion does not mean that the datagram
     * has arrived.
     */
    default void postSendTo(AddressHandle peer, LocalMemoryRegion region, long offset, long length, long cookie) {
        postSendTo(peer, region, offset, length, cookie, CompletionFlags.DEFAULT);
    }

    /**
     * Sends a datagram, with flags. If the queue is full of suppressed datagrams that wait for room at a slow receiver on
     * {@code scif0}, this waits for one of them to leave. {@code tryPostSendTo} never waits.
     */
    default void postSendTo(
            AddressHandle peer,
            LocalMemoryRegion region,
            long offset,
            long length,
            long cookie,
            CompletionFlags flags) {
        requireRequestTaken(tryPostSendTo(peer, region, offset, length, cookie, flags));
    }

    /** Sends segments as one datagram. */
    default void postSendTo(AddressHandle peer, SegmentList segments, long cookie, CompletionFlags flags) {
        requireRequestTaken(tryPostSendTo(peer, segments, cookie, flags));
    }

    /** Posts a datagram unless the queue is full. */
    boolean tryPostSendTo(
            AddressHandle peer, LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

    /** Posts a gathered datagram unless the queue is full. */
    boolean tryPostSendTo(AddressHandle peer, SegmentList segments, long cookie, CompletionFlags flags);

    /**
     * Sends a message that also unbinds a window which the peer has bound on this connection
     * ({@code dat_ep_post_send_with_invalidate}). Any other key, or a key that is no longer bound, breaks the
     * connection. The two sides must therefore agree on which of them revokes a key: the owner must not unbind or
     * rebind the window while this message may be on its way.
     */
    default void postSendWithInvalidate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion window,
            long cookie,
            CompletionFlags flags) {
        requireRequestTaken(tryPostSendWithInvalidate(region, offset, length, window, cookie, flags));
    }

    /** Sends segments as one message that also unbinds a window. */
    default void postSendWithInvalidate(SegmentList segments, RemoteRegion window, long cookie, CompletionFlags flags) {
        requireRequestTaken(tryPostSendWithInvalidate(segments, window, cookie, flags));
    }

    /** Posts a send with invalidate unless the queue is full. */
    boolean tryPostSendWithInvalidate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion window,
            long cookie,
            CompletionFlags flags);

    /** Posts a gathered send with invalidate unless the queue is full. */
    boolean tryPostSendWithInvalidate(SegmentList segments, RemoteRegion window, long cookie, CompletionFlags flags);

    /**
     * Opens a part of a region to this endpoint's peer, under a new key that {@link MemoryWindow#remote} gives at once
     * ({@code dat_rmr_bind}). Later requests start after the bind. A window that is already bound loses its old key
     * first, which takes a second slot in the queue. A window that is bound through another endpoint must first be
     * unbound through that endpoint.
     *
     * @param region must have the privilege {@link Privilege#LOCAL_WRITE}, and needs no remote privilege
     * @param length from 1 to 2 GiB
     * @param privileges the remote privileges that the peer gets
     */
    default void postBind(
            MemoryWindow window,
            LocalMemoryRegion region,
            long offset,
            long length,
            Set<Privilege> privileges,
            long cookie,
            CompletionFlags flags) {
        requireRequestTaken(tryPostBind(window, region, offset, length, privileges, cookie, flags));
    }

    /** Posts a bind unless the queue is full. */
    boolean tryPostBind(
            MemoryWindow window,
            LocalMemoryRegion region,
            long offset,
            long length,
            Set<Privilege> privileges,
            long cookie,
            CompletionFlags flags);

    /** Revokes the key of a window, if it is bound ({@code dat_rmr_bind} with no bytes). */
    default void postUnbind(MemoryWindow window, long cookie, CompletionFlags flags) {
        requireRequestTaken(tryPostUnbind(window, cookie, flags));
    }

    /** Posts an unbind unless the queue is full. */
    boolean tryPostUnbind(MemoryWindow window, long cookie, CompletionFlags flags);

    /**
     * Writes into the peer's memory ({@code dat_ep_post_rdma_write}). The peer gets no event, but has the data before
     * it gets any later send.
     */
    default void postRdmaWrite(
            LocalMemoryRegion region, long offset, long length, RemoteRegion target, long targetOffset, long cookie) {
        postRdmaWrite(region, offset, length, target, targetOffset, cookie, CompletionFlags.DEFAULT);
    }

    /** Writes into the peer's memory, with flags. */
    default void postRdmaWrite(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            long cookie,
            CompletionFlags flags) {
        requireRequestTaken(tryPostRdmaWrite(region, offset, length, target, targetOffset, cookie, flags));
    }

    /** Writes segments, with no flags. */
    default void postRdmaWrite(SegmentList segments, RemoteRegion target, long targetOffset, long cookie) {
        postRdmaWrite(segments, target, targetOffset, cookie, CompletionFlags.DEFAULT);
    }

    /** Writes segments into one range of the peer's memory. */
    default void postRdmaWrite(
            SegmentList segments, RemoteRegion target, long targetOffset, long cookie, CompletionFlags flags) {
        requireRequestTaken(tryPostRdmaWrite(segments, target, targetOffset, cookie, flags));
    }

    /** Posts an RDMA write unless the queue is full. */
    boolean tryPostRdmaWrite(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            long cookie,
            CompletionFlags flags);

    /** Posts a gathered RDMA write unless the queue is full. */
    boolean tryPostRdmaWrite(
            SegmentList segments, RemoteRegion target, long targetOffset, long cookie, CompletionFlags flags);

    /**
     * Writes into the peer's memory, then completes one of its receives, whose memory is not touched, with 32 bits of
     * immediate data ({@code dat_ib_post_rdma_write_immed}).
     */
    default void postRdmaWriteWithImmediate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        requireRequestTaken(tryPostRdmaWriteWithImmediate(
                region, offset, length, target, targetOffset, immediateData, cookie, flags));
    }

    /** Writes segments into one range of the peer's memory, with immediate data. */
    default void postRdmaWriteWithImmediate(
            SegmentList segments,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        requireRequestTaken(
                tryPostRdmaWriteWithImmediate(segments, target, targetOffset, immediateData, cookie, flags));
    }

    /** Posts an RDMA write with immediate data unless the queue is full. */
    boolean tryPostRdmaWriteWithImmediate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags);

    /** Posts a gathered RDMA write with immediate data unless the queue is full. */
    boolean tryPostRdmaWriteWithImmediate(
            SegmentList segments,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags);

    /**
     * Reads from the peer's memory ({@code dat_ep_post_rdma_read}). The peer gets no event. The region needs
     * {@link Privilege#LOCAL_WRITE}, and on iWARP more: see {@link Capability#READ_WITHOUT_REMOTE_WRITE}.
     */
    default void postRdmaRead(
            LocalMemoryRegion region, long offset, long length, RemoteRegion source, long sourceOffset, long cookie) {
        postRdmaRead(region, offset, length, source, sourceOffset, cookie, CompletionFlags.DEFAULT);
    }

    /** Reads from the peer's memory, with flags. */
    default void postRdmaRead(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion source,
            long sourceOffset,
            long cookie,
            CompletionFlags flags) {
        requireRequestTaken(tryPostRdmaRead(region, offset, length, source, sourceOffset, cookie, flags));
    }

    /** Fills segments, with no flags. */
    default void postRdmaRead(SegmentList segments, RemoteRegion source, long sourceOffset, long cookie) {
        postRdmaRead(segments, source, sourceOffset, cookie, CompletionFlags.DEFAULT);
    }

    /** Fills segments from one range of the peer's memory. */
    default void postRdmaRead(
            SegmentList segments, RemoteRegion source, long sourceOffset, long cookie, CompletionFlags flags) {
        requireRequestTaken(tryPostRdmaRead(segments, source, sourceOffset, cookie, flags));
    }

    /** Posts an RDMA read unless the queue is full. */
    boolean tryPostRdmaRead(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion source,
            long sourceOffset,
            long cookie,
            CompletionFlags flags);

    /** Posts a scattered RDMA read unless the queue is full. */
    boolean tryPostRdmaRead(
            SegmentList segments, RemoteRegion source, long sourceOffset, long cookie, CompletionFlags flags);

    /**
     * Adds to a 64-bit word of the peer's, and stores its old value in 8 local bytes
     * ({@code dat_ib_post_fetch_and_add}). Both values are in the machine's byte order. The word's address must be a
     * multiple of 8, and its region needs {@link Privilege#REMOTE_ATOMIC}. The operation is atomic with respect to
     * other atomic operations that reach the word through the peer's adapter, but not with respect to the peer's own
     * accesses. For the read limits and for a fence it counts as an RDMA read.
     */
    default void postFetchAndAdd(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long addend,
            long cookie) {
        postFetchAndAdd(result, resultOffset, target, targetOffset, addend, cookie, CompletionFlags.DEFAULT);
    }

    /** Posts a fetch-and-add, with flags. */
    default void postFetchAndAdd(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long addend,
            long cookie,
            CompletionFlags flags) {
        requireRequestTaken(tryPostFetchAndAdd(result, resultOffset, target, targetOffset, addend, cookie, flags));
    }

    /** Posts a fetch-and-add unless the queue is full. */
    boolean tryPostFetchAndAdd(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long addend,
            long cookie,
            CompletionFlags flags);

    /**
     * Replaces a word of the peer's if it has the expected value, and stores its old value either way ({@code
     * dat_ib_post_cmp_and_swap}). The rules are those of a fetch-and-add.
     */
    default void postCompareAndSwap(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long expected,
            long replacement,
            long cookie) {
        postCompareAndSwap(
                result, resultOffset, target, targetOffset, expected, replacement, cookie, CompletionFlags.DEFAULT);
    }

    /** Posts a compare-and-swap, with flags. */
    default void postCompareAndSwap(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long expected,
            long replacement,
            long cookie,
            CompletionFlags flags) {
        requireRequestTaken(tryPostCompareAndSwap(
                result, resultOffset, target, targetOffset, expected, replacement, cookie, flags));
    }

    /** Posts a compare-and-swap unless the queue is full. */
    boolean tryPostCompareAndSwap(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long expected,
            long replacement,
            long cookie,
            CompletionFlags flags);

    /** Creates an empty batch of requests for this endpoint. */
    RequestBatch createBatch();

    private void requireReceiveTaken(boolean taken) {
        if (!taken) {
            throw queueFull(
                    "receive", options().receiveDepth(), outstandingReceives(), "raise receiveDepth in its options");
        }
    }

    private void requireRequestTaken(boolean taken) {
        if (!taken) {
            throw queueFull(
                    "request",
                    options().requestDepth(),
                    outstandingRequests(),
                    waitsForPeersReceive()
                            ? "the oldest waits for the peer, which has posted no receive for it"
                            : options().serviceType() == ServiceType.RELIABLE
                                    ? "a send finishes only when the peer has posted a receive; if it has, raise requestDepth in the options"
                                    : "raise requestDepth in its options");
        }
    }

    private DatException queueFull(String queue, int depth, int unfinished, String adviceIfUnfinished) {
        return new DatException(
                ReturnType.INSUFFICIENT_RESOURCES,
                "the " + queue + " queue of " + this + " is full with " + depth + " operations, of which " + unfinished
                        + " are under way; "
                        + (unfinished < depth
                                ? "take the events of the others from the dispatcher, or raise " + queue
                                        + "Depth in its options"
                                : adviceIfUnfinished)
                        + "; tryPost returns false instead of throwing");
    }
}
