package org.jdapl.dat;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * One end of a reliable connection, or a sender and receiver of datagrams (C's endpoint, EP, and a queue pair in
 * verbs). Create an endpoint with {@link ProtectionZone#createEndpoint(EndpointOptions)}. Then call {@link #connect},
 * or pass the endpoint to {@link ConnectionRequest#accept(Endpoint)}.
 *
 * <h2>Posting operations</h2>
 *
 * <p>An endpoint has two queues. The <em>receive queue</em> holds memory for the peer's messages. The <em>request
 * queue</em> holds all other operations, such as sends, RDMA writes, RDMA reads and atomic operations. A post adds an
 * operation to its queue and returns, and a {@link EventType#COMPLETION} event later reports the result.
 *
 * <ul>
 *   <li>The local memory of an operation is either one range of a region, or a {@link SegmentList} of several ranges.
 *       An operation may have 0 bytes. Do not touch the memory until the operation completes, because the adapter may
 *       be using it.
 *   <li>The {@code cookie} is any number that you choose to identify the operation. {@link Event#cookie} returns it
 *       unchanged.
 *   <li>If the queue is full, a {@code post...} method throws {@code INSUFFICIENT_RESOURCES}, and the matching
 *       {@code tryPost...} method returns false. Posting allocates nothing.
 *   <li>Requests complete in the order in which they were posted, and so do receives.
 *   <li>A send waits in the queue until the peer has posted a receive, and all later requests wait behind the send.
 *       iWARP is the exception: see {@link Capability#SEND_WAITS_FOR_RECEIVE}.
 *   <li>An operation that fails breaks the connection. The remaining operations are then <em>flushed</em>, which means
 *       that they complete with {@link CompletionStatus#FLUSHED}.
 *   <li>Posting a request throws {@code INVALID_STATE} before the connection is established, and while a disconnect
 *       that this side started is in progress.
 * </ul>
 *
 * <h2>The end of a connection</h2>
 *
 * <p>A connection, or an attempt to connect, ends with exactly one {@linkplain EventType#isTerminal terminal} event. If
 * the endpoint's completions go to the same dispatcher, the terminal event comes after them. Closing the endpoint
 * ({@code dat_ep_free}) disconnects abruptly, and queues the completions and the terminal event at once.
 *
 * <p>An operation that is posted after the connection has ended is flushed at once, and its completion comes after the
 * terminal event. So a peer that disconnects or fails never makes a post throw.
 *
 * <h2>Datagram endpoints</h2>
 *
 * <p>A {@linkplain ServiceType#DATAGRAM datagram} endpoint needs no connection. As soon as it is created, it can
 * receive, and can send with {@link #postSendTo}. A connect or an accept on such an endpoint only obtains an
 * {@link AddressHandle} for the peer. Any number of connects and accepts can be pending, and each ends with one event.
 *
 * <p>If an operation of a datagram endpoint fails, the outstanding operations are flushed,
 * {@link EventType#ENDPOINT_BROKEN} reports the failure, and the endpoint stays usable at the same address. Some cards,
 * such as Intel's, cannot restart the endpoint, which then becomes {@link EndpointState#DISCONNECTED}. A datagram that
 * is too long for the next receive is lost, and may fail that receive with {@link CompletionStatus#LOCAL_LENGTH}.
 *
 * <h2>Blocking</h2>
 *
 * <p>Every method may be called from an {@link EventHandler}. No method waits for the peer, except in these cases on
 * the shared-memory device {@code scif0}, which block only the calling thread:
 *
 * <ul>
 *   <li>Closing or disconnecting waits briefly if the peer is in the middle of a copy.
 *   <li>Closing a datagram endpoint waits briefly for a slow receiver to make room for the queued datagrams.
 *   <li>{@code postSendTo} waits briefly for a slow receiver if the request queue is full of suppressed datagrams.
 * </ul>
 */
public interface Endpoint extends DatObject {
    /**
     * The number of bytes in front of each received datagram, which are reserved for the global route header (GRH).
     * Make each receive of a datagram endpoint this much longer than the payload, which starts at this offset.
     */
    int DATAGRAM_HEADER_BYTES = 40;

    /** Returns the name that {@link #setName} gave this endpoint. */
    default Optional<String> name() {
        return Optional.empty();
    }

    /**
     * Names this endpoint, for example after its peer. The name appears in exception messages, logs, Flight Recorder
     * events and JMX, and is not sent to the peer. A provider that does not store names ignores the call.
     *
     * @param name at most 256 characters; an empty string removes the name
     */
    default void setName(String name) {}

    /** Returns the zone that this endpoint belongs to. */
    ProtectionZone zone();

    /**
     * Returns the options in use, from the endpoint's creation or its latest {@link #modify} ({@code dat_ep_query}).
     */
    EndpointOptions options();

    /** Returns the connection state ({@code dat_ep_get_status}). A closed endpoint is {@code DISCONNECTED}. */
    EndpointState state();

    /** Returns the address of the peer's adapter, once a connect or accept has begun ({@code dat_ep_query}). */
    Optional<IaAddress> remoteAddress();

    /**
     * Returns the connection qualifier that this endpoint connected to ({@code dat_ep_query}). The result is empty
     * unless this is the side that called {@link #connect}.
     */
    OptionalLong remoteQualifier();

    /**
     * Returns the adapter's address. A datagram endpoint instead returns an address of its own, which peers pass to
     * {@link ProtectionZone#createAddressHandle} in order to send to this endpoint.
     */
    IaAddress localAddress();

    /**
     * Returns how many posted requests are not yet known to have finished ({@code dat_ep_get_status}). C calls an
     * endpoint idle when this number is 0.
     */
    int outstandingRequests();

    /**
     * Tells whether the oldest unfinished request is known to be waiting for the peer to post a receive. Only the
     * shared-memory device {@code scif0} can detect this. An RDMA card retries such a request without reporting it, so
     * on a card this method returns false.
     */
    default boolean waitsForPeersReceive() {
        return false;
    }

    /**
     * Returns how many of this endpoint's receives have not finished ({@code dat_ep_get_status},
     * {@code dat_ep_recv_query}).
     */
    int outstandingReceives();

    /** Returns this endpoint's counters since its creation, even after it is closed. */
    Counters counters();

    /** Changes the options as {@link #modify(ProtectionZone, EndpointOptions)} does, and keeps the zone. */
    default void modify(EndpointOptions options) {
        modify(zone(), options);
    }

    /**
     * Changes the zone and options of a reliable endpoint that has not begun to connect or accept
     * ({@code dat_ep_modify}). Receives that are already posted stay posted. A call that throws changes nothing.
     *
     * @throws DatException {@code INVALID_STATE} if the endpoint has begun to connect or accept, or if the posted
     *     receives do not fit the new zone or options
     */
    void modify(ProtectionZone zone, EndpointOptions options);

    /**
     * Returns a disconnected endpoint to the unconnected state, so that it can be used for another connection
     * ({@code dat_ep_reset}). Events that are already queued stay valid. The call does nothing if the endpoint is
     * already unconnected.
     */
    void reset();

    /** Starts to connect as {@link #connect(IaAddress, long, Duration, byte[])} does, with no private data. */
    default void connect(IaAddress address, long qualifier, Duration timeout) {
        connect(address, qualifier, timeout, new byte[0]);
    }

    /**
     * Starts to connect to a service point, and returns without waiting ({@code dat_ep_connect}). An event reports the
     * outcome. On success the event is {@link EventType#ESTABLISHED}, or {@link EventType#LISTENER_RESOLVED} for a
     * datagram endpoint. On failure the event is {@linkplain EventType#isTerminal terminal}.
     *
     * @param address the {@link InterfaceAdapter#address} of the listener's adapter
     * @param qualifier the connection qualifier (DAT's port number) that the service point listens on
     * @param timeout how long the listener has to answer; must be positive
     * @param privateData application data that the listener gets with the request; at most
     *     {@link AdapterAttributes#maxPrivateDataSize} bytes
     */
    void connect(IaAddress address, long qualifier, Duration timeout, byte[] privateData);

    /** Starts to connect to the service point that another endpoint is connected to ({@code dat_ep_dup_connect}). */
    void connectLike(Endpoint connected, Duration timeout, byte[] privateData);

    /**
     * Ends the connection or the attempt to connect abruptly, and flushes the outstanding operations
     * ({@code dat_ep_disconnect}). Both sides get {@link EventType#DISCONNECTED}. This side gets the event when the
     * peer answers, or after about 3 s without an answer. The call does nothing if the connection has already ended, or
     * on a datagram endpoint.
     */
    void disconnect();

    /**
     * Lets the outstanding requests finish, and then disconnects ({@code dat_ep_disconnect} with the graceful flag).
     *
     * @param timeout the time after which the disconnect becomes abrupt. The terminal event is then queued without
     *     waiting for the peer's answer
     */
    void disconnectGracefully(Duration timeout);

    /**
     * Posts a receive, which is memory for one message from the peer ({@code dat_ep_post_recv}). Each message fills the
     * oldest receive. The region needs {@link Privilege#LOCAL_WRITE}.
     *
     * <p>You can post receives in every state, even before connecting. If the endpoint uses a
     * {@link SharedReceiveQueue}, post receives on that queue instead.
     */
    default void postReceive(LocalMemoryRegion region, long offset, long length, long cookie) {
        requireReceiveTaken(tryPostReceive(region, offset, length, cookie));
    }

    /** Posts a receive of several segments, which one message from the peer fills in order. */
    default void postReceive(SegmentList segments, long cookie) {
        requireReceiveTaken(tryPostReceive(segments, cookie));
    }

    /** Posts a receive, or returns false if the queue is full. */
    default boolean tryPostReceive(LocalMemoryRegion region, long offset, long length, long cookie) {
        return tryPostReceive(region, offset, length, cookie, CompletionFlags.DEFAULT);
    }

    /** Posts a receive of several segments, or returns false if the queue is full. */
    default boolean tryPostReceive(SegmentList segments, long cookie) {
        return tryPostReceive(segments, cookie, CompletionFlags.DEFAULT);
    }

    /** Posts a receive with flags, of which only {@link CompletionFlags#UNSIGNALLED} applies. */
    default void postReceive(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        requireReceiveTaken(tryPostReceive(region, offset, length, cookie, flags));
    }

    /** Posts a receive of several segments with flags. */
    default void postReceive(SegmentList segments, long cookie, CompletionFlags flags) {
        requireReceiveTaken(tryPostReceive(segments, cookie, flags));
    }

    /** Posts a receive with flags, or returns false if the queue is full. */
    boolean tryPostReceive(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

    /** Posts a receive of several segments with flags, or returns false if the queue is full. */
    boolean tryPostReceive(SegmentList segments, long cookie, CompletionFlags flags);

    /**
     * Posts a send, which delivers a message into the oldest receive that the peer has posted
     * ({@code dat_ep_post_send}).
     */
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

    /** Posts a send, or returns false if the queue is full. */
    boolean tryPostSend(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

    /** Posts a send of several segments, or returns false if the queue is full. */
    boolean tryPostSend(SegmentList segments, long cookie, CompletionFlags flags);

    /**
     * Sends a datagram of at most {@link AdapterAttributes#mtu} bytes ({@code dat_ib_post_send_ud}). A successful
     * completion does not mean that the datagram has arrived.
     */
    default void postSendTo(AddressHandle peer, LocalMemoryRegion region, long offset, long length, long cookie) {
        postSendTo(peer, region, offset, length, cookie, CompletionFlags.DEFAULT);
    }

    /**
     * Sends a datagram, with flags. On {@code scif0}, the request queue can be full of suppressed datagrams that are
     * waiting for room at a slow receiver. This method then waits until one of those datagrams has left the queue.
     * {@code tryPostSendTo} never waits.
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

    /** Posts a datagram, or returns false if the queue is full. */
    boolean tryPostSendTo(
            AddressHandle peer, LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

    /** Posts a datagram of several segments, or returns false if the queue is full. */
    boolean tryPostSendTo(AddressHandle peer, SegmentList segments, long cookie, CompletionFlags flags);

    /**
     * Sends a message that also unbinds one of the peer's memory windows, which revokes that window's key
     * ({@code dat_ep_post_send_with_invalidate}).
     *
     * <p>The window must be bound on this connection when the message arrives. Any other key breaks the connection,
     * even the key of a window that was bound earlier. The two sides must therefore agree on which side revokes a key:
     * the window's owner must not unbind or rebind the window while this message may be in flight.
     *
     * @param window the {@link MemoryWindow#remote} that the peer sent to this side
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

    /** Posts a send with invalidate, or returns false if the queue is full. */
    boolean tryPostSendWithInvalidate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion window,
            long cookie,
            CompletionFlags flags);

    /** Posts a send of several segments with invalidate, or returns false if the queue is full. */
    boolean tryPostSendWithInvalidate(SegmentList segments, RemoteRegion window, long cookie, CompletionFlags flags);

    /**
     * Binds a memory window to a range of a region, which gives this endpoint's peer access to that range
     * ({@code dat_rmr_bind}). The window gets a new key, which {@link MemoryWindow#remote} returns as soon as the bind
     * is posted. Later requests start after the bind, so the next send can carry the key to the peer.
     *
     * <p>If the window is already bound, its old key is revoked first, which takes a second slot in the request queue.
     * If the window is bound through another endpoint, you must first unbind it through that endpoint.
     *
     * @param region must have the privilege {@link Privilege#LOCAL_WRITE}, and needs no remote privilege
     * @param length from 1 byte to 2 GiB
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

    /** Posts a bind, or returns false if the queue is full. */
    boolean tryPostBind(
            MemoryWindow window,
            LocalMemoryRegion region,
            long offset,
            long length,
            Set<Privilege> privileges,
            long cookie,
            CompletionFlags flags);

    /** Unbinds a window if it is bound, which revokes its key ({@code dat_rmr_bind} with no bytes). */
    default void postUnbind(MemoryWindow window, long cookie, CompletionFlags flags) {
        requireRequestTaken(tryPostUnbind(window, cookie, flags));
    }

    /** Posts an unbind, or returns false if the queue is full. */
    boolean tryPostUnbind(MemoryWindow window, long cookie, CompletionFlags flags);

    /**
     * Posts an RDMA write, which copies a local range into the peer's memory ({@code dat_ep_post_rdma_write}). The
     * peer's region needs {@link Privilege#REMOTE_WRITE}. The peer gets no event. To tell the peer, post a send after
     * the write: the written data is in place before the peer receives any later send.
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

    /** Writes segments into one range of the peer's memory, with no flags. */
    default void postRdmaWrite(SegmentList segments, RemoteRegion target, long targetOffset, long cookie) {
        postRdmaWrite(segments, target, targetOffset, cookie, CompletionFlags.DEFAULT);
    }

    /** Writes segments into one range of the peer's memory. */
    default void postRdmaWrite(
            SegmentList segments, RemoteRegion target, long targetOffset, long cookie, CompletionFlags flags) {
        requireRequestTaken(tryPostRdmaWrite(segments, target, targetOffset, cookie, flags));
    }

    /** Posts an RDMA write, or returns false if the queue is full. */
    boolean tryPostRdmaWrite(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            long cookie,
            CompletionFlags flags);

    /** Posts an RDMA write of several segments, or returns false if the queue is full. */
    boolean tryPostRdmaWrite(
            SegmentList segments, RemoteRegion target, long targetOffset, long cookie, CompletionFlags flags);

    /**
     * Posts an RDMA write that also notifies the peer ({@code dat_ib_post_rdma_write_immed}). After the data is
     * written, one of the peer's receives completes as {@link Operation#RECEIVE_IMMEDIATE}, and its event carries the
     * 32 bits of {@code immediateData}. The memory of that receive is not touched.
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

    /** Posts an RDMA write with immediate data, or returns false if the queue is full. */
    boolean tryPostRdmaWriteWithImmediate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags);

    /** Posts an RDMA write of several segments with immediate data, or returns false if the queue is full. */
    boolean tryPostRdmaWriteWithImmediate(
            SegmentList segments,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags);

    /**
     * Posts an RDMA read, which copies from the peer's memory into a local range ({@code dat_ep_post_rdma_read}). The
     * peer gets no event. The peer's region needs {@link Privilege#REMOTE_READ}, and the local region needs
     * {@link Privilege#LOCAL_WRITE}. On iWARP the local region also needs {@link Privilege#REMOTE_WRITE}: see
     * {@link Capability#READ_WITHOUT_REMOTE_WRITE}.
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

    /** Reads one range of the peer's memory into segments, with no flags. */
    default void postRdmaRead(SegmentList segments, RemoteRegion source, long sourceOffset, long cookie) {
        postRdmaRead(segments, source, sourceOffset, cookie, CompletionFlags.DEFAULT);
    }

    /** Reads one range of the peer's memory into segments. */
    default void postRdmaRead(
            SegmentList segments, RemoteRegion source, long sourceOffset, long cookie, CompletionFlags flags) {
        requireRequestTaken(tryPostRdmaRead(segments, source, sourceOffset, cookie, flags));
    }

    /** Posts an RDMA read, or returns false if the queue is full. */
    boolean tryPostRdmaRead(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion source,
            long sourceOffset,
            long cookie,
            CompletionFlags flags);

    /** Posts an RDMA read of several segments, or returns false if the queue is full. */
    boolean tryPostRdmaRead(
            SegmentList segments, RemoteRegion source, long sourceOffset, long cookie, CompletionFlags flags);

    /**
     * Atomically adds to a 64-bit word in the peer's memory, and stores the word's old value in 8 bytes of
     * {@code result} ({@code dat_ib_post_fetch_and_add}). The word and the result are in the machine's byte order. The
     * word's address must be a multiple of 8, and its region needs {@link Privilege#REMOTE_ATOMIC}. The result's region
     * needs {@link Privilege#LOCAL_WRITE}.
     *
     * <p>The operation is atomic with respect to other atomic operations that reach the word through the peer's
     * adapter. It is not atomic with respect to the peer's own reads and writes of the word. It counts as an RDMA read
     * for {@link EndpointOptions#rdmaReadsOut}, {@link EndpointOptions#rdmaReadsIn} and {@link CompletionFlags#FENCE}.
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

    /** Posts a fetch-and-add, or returns false if the queue is full. */
    boolean tryPostFetchAndAdd(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long addend,
            long cookie,
            CompletionFlags flags);

    /**
     * Atomically replaces a 64-bit word in the peer's memory if the word has the expected value
     * ({@code dat_ib_post_cmp_and_swap}). The word's old value is stored in {@code result} in either case, so the word
     * was replaced if the result equals {@code expected}. The rules of {@link #postFetchAndAdd} apply.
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

    /** Posts a compare-and-swap, or returns false if the queue is full. */
    boolean tryPostCompareAndSwap(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long expected,
            long replacement,
            long cookie,
            CompletionFlags flags);

    /** Creates an empty batch, with which you can post several requests on this endpoint in one call. */
    RequestBatch createBatch();

    private void requireReceiveTaken(boolean taken) {
        if (!taken) {
            throw queueFull(
                    "receive",
                    options().receiveDepth(),
                    outstandingReceives(),
                    "raise receiveDepth in the EndpointOptions");
        }
    }

    private void requireRequestTaken(boolean taken) {
        if (!taken) {
            throw queueFull(
                    "request",
                    options().requestDepth(),
                    outstandingRequests(),
                    waitsForPeersReceive()
                            ? "the oldest request is waiting for the peer to post a receive"
                            : options().serviceType() == ServiceType.RELIABLE
                                    ? "a send may be waiting for the peer to post a receive; if the peer has posted"
                                            + " enough receives, raise requestDepth in the EndpointOptions"
                                    : "raise requestDepth in the EndpointOptions");
        }
    }

    private DatException queueFull(String queue, int depth, int unfinished, String adviceIfUnfinished) {
        return new DatException(
                ReturnType.INSUFFICIENT_RESOURCES,
                "the " + queue + " queue of " + this + " is full with " + depth + " operations, of which " + unfinished
                        + " are under way; "
                        + (unfinished < depth
                                ? "take the events of the finished operations from the dispatcher, or raise " + queue
                                        + "Depth in the EndpointOptions"
                                : adviceIfUnfinished)
                        + "; the tryPost methods return false instead of throwing");
    }
}
