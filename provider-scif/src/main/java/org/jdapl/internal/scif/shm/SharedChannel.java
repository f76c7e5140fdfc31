package org.jdapl.internal.scif.shm;

import java.lang.invoke.VarHandle;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * The memory file for one direction of traffic. The requester creates the file and writes requests. The responder
 * acknowledges requests by consuming them, and writes the responses to RDMA reads and atomic operations.
 *
 * <pre>
 *   0  the responder's {@link ChannelDoorbell}
 *  16  1 once the requester has stopped
 *  64  the global route header that a datagram channel's responder puts in front of each datagram
 * 128  the requester's doorbell
 * 144  the responder's status: 0 while it serves
 * 148  the responder's protection domain
 * 152  the responder's features: 1 if it reads placed chunks, plus 2 once it has mapped the {@link BulkExtension}
 * 256  1 while the requester copies straight to or from the responder's regions
 * 264  a word of scratch for the requester
 * 320  one more than the position of the last request that found no receive
 * 328  the length of the receive that a message did not fit
 * 336  the {@link Rejection} behind an error status, counted from 1, or 0 if the responder does not say
 * 384  the ring of requests, then that of responses
 * </pre>
 */
public final class SharedChannel {
    /** The longest datagram, in bytes. */
    public static final int MTU = 4096;

    /** The longest transfer on a reliable channel, in bytes. */
    public static final long MAX_TRANSFER = 1L << 31;

    // The responder's statuses. An error refers to the oldest request that has not been acknowledged.
    public static final int SERVING = 0;
    public static final int STOPPED = 1;
    public static final int ACCESS_ERROR = 2;
    public static final int OPERATION_ERROR = 3;

    private static final long REQUESTER_STOPPED = ChannelDoorbell.BYTES;
    private static final long ROUTE_HEADER = 64;
    private static final long REQUESTER_DOORBELL = 128;
    private static final long RESPONDER_STATUS = REQUESTER_DOORBELL + ChannelDoorbell.BYTES;
    private static final long DOMAIN = RESPONDER_STATUS + Integer.BYTES;
    private static final long FEATURES = DOMAIN + Integer.BYTES;
    private static final long COPYING = 256;
    private static final long SCRATCH = 264;
    private static final long AWAITS_RECEIVE = 320;
    private static final long RECEIVE_LENGTH = 328;
    private static final long REJECTION = 336;
    private static final long RINGS = 384;

    private static final int READS_PLACED_CHUNKS = 1;
    private static final int HAS_EXTENSION = 2;

    /** The two kinds of channel. */
    @SuppressWarnings("ImmutableEnumChecker") // A shape is a record of two ints.
    public enum Kind {
        RELIABLE(new Ring.Shape(256, 8 * Ring.MAX_CHUNK), new Ring.Shape(64, 8 * Ring.MAX_CHUNK)),
        DATAGRAM(new Ring.Shape(2048, 16 * Ring.MAX_CHUNK), new Ring.Shape(0, 0));

        private final Ring.Shape requests;
        private final Ring.Shape responses;

        Kind(Ring.Shape requests, Ring.Shape responses) {
            this.requests = requests;
            this.responses = responses;
        }

        private long bytes() {
            return RINGS + requests.bytes() + responses.bytes();
        }
    }

    /** Why a responder has failed a request. The order of the constants is part of the protocol. */
    public enum Rejection {
        RECEIVE_TOO_SHORT(OPERATION_ERROR),
        RECEIVE_FAULTED(OPERATION_ERROR),
        NOT_INVALIDATED(OPERATION_ERROR),
        MALFORMED(OPERATION_ERROR),
        NOT_ALLOWED(ACCESS_ERROR),
        MEMORY_LOST(ACCESS_ERROR);

        private final int status;

        Rejection(int status) {
            this.status = status;
        }
    }

    private final Kind kind;
    private final Mapping mapping;
    private final long base;

    public SharedChannel(Kind kind, FileDescriptor file) {
        this(kind, Memfd.map(file, kind.bytes(), true), 0);
    }

    SharedChannel(Kind kind, Mapping mapping, long offset) {
        this.kind = kind;
        this.mapping = mapping;
        base = mapping.address() + offset;
    }

    /** Creates the memory file of a new channel. */
    public static FileDescriptor createFile(Kind kind) {
        return Memfd.createWritable("channel", kind.bytes());
    }

    public RingWriter requestWriter() {
        return new RingWriter(base + RINGS, kind.requests);
    }

    public RingReader requestReader() {
        return new RingReader(base + RINGS, kind.requests);
    }

    public RingWriter responseWriter() {
        return new RingWriter(base + RINGS + kind.requests.bytes(), kind.responses);
    }

    public RingReader responseReader() {
        return new RingReader(base + RINGS + kind.requests.bytes(), kind.responses);
    }

    public long responderDoorbell() {
        return base;
    }

    public long requesterDoorbell() {
        return base + REQUESTER_DOORBELL;
    }

    public long routeHeader() {
        return base + ROUTE_HEADER;
    }

    public long scratch() {
        return base + SCRATCH;
    }

    public int responderStatus() {
        return RawMemory.getIntAcquire(base + RESPONDER_STATUS);
    }

    /** Sets the status, unless the responder has already stopped or failed. */
    public void setResponderStatus(int status) {
        RawMemory.compareAndSetInt(base + RESPONDER_STATUS, SERVING, status);
    }

    /** Sets the error status, after the reason for it. */
    @SuppressWarnings("EnumOrdinal") // The order is part of the protocol.
    public void reject(Rejection rejection, long receiveLength) {
        RawMemory.putLong(base + RECEIVE_LENGTH, receiveLength);
        RawMemory.putInt(base + REJECTION, rejection.ordinal() + 1);
        setResponderStatus(rejection.status);
    }

    /** Returns the reason for an error status, or null if the responder has given none that is known here. */
    @SuppressWarnings("EnumOrdinal") // The order is part of the protocol.
    public @Nullable Rejection rejection() {
        int index = RawMemory.getInt(base + REJECTION) - 1;
        return index >= 0 && index < Rejection.values().length ? Rejection.values()[index] : null;
    }

    public long rejectedReceiveLength() {
        return RawMemory.getLong(base + RECEIVE_LENGTH);
    }

    /** Records that the request at a position has no receive. Only diagnostics read the cache line of this word. */
    public void setAwaitsReceive(long position) {
        RawMemory.putLong(base + AWAITS_RECEIVE, position + 1);
    }

    public boolean awaitsReceive(long position) {
        return RawMemory.getLongAcquire(base + AWAITS_RECEIVE) == position + 1;
    }

    public void announceFeatures(boolean hasExtension) {
        RawMemory.putIntRelease(base + FEATURES, READS_PLACED_CHUNKS | (hasExtension ? HAS_EXTENSION : 0));
    }

    public boolean readsPlacedChunks() {
        return (RawMemory.getIntAcquire(base + FEATURES) & READS_PLACED_CHUNKS) != 0;
    }

    public boolean hasResponderExtension() {
        return (RawMemory.getIntAcquire(base + FEATURES) & HAS_EXTENSION) != 0;
    }

    public int responderDomain() {
        return RawMemory.getInt(base + DOMAIN);
    }

    public void setResponderDomain(int id) {
        RawMemory.putIntRelease(base + DOMAIN, id);
    }

    /**
     * Starts a direct copy, and returns false if the responder no longer serves. Call {@link #endCopy} in both cases.
     * This is Dekker's pattern: each side stores its word before it reads the other's, so a responder that stops either
     * prevents the copy or sees that it is under way.
     */
    public boolean beginCopy() {
        RawMemory.putIntRelease(base + COPYING, 1);
        VarHandle.fullFence();
        return responderStatus() == SERVING;
    }

    public void endCopy() {
        RawMemory.putIntRelease(base + COPYING, 0);
    }

    public boolean isCopying() {
        return RawMemory.getIntAcquire(base + COPYING) != 0;
    }

    public boolean hasRequesterStopped() {
        return RawMemory.getIntAcquire(base + REQUESTER_STOPPED) != 0;
    }

    public void setRequesterStopped() {
        RawMemory.putIntRelease(base + REQUESTER_STOPPED, 1);
    }

    public void unmap() {
        mapping.unmap();
    }
}
