package org.jdapl.internal.scif;

import java.lang.invoke.VarHandle;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Mapping;
import org.jdapl.internal.common.os.MemoryFiles;
import org.jdapl.internal.common.os.RawMemory;

/**
 * The memory file for one direction of traffic. The requester creates it and writes requests; the responder reads them,
 * which is their acknowledgement, and writes the data of reads.
 *
 * <pre>
 *   0  the responder's {@link Doorbell}
 *  16  1 once the requester has stopped
 * 128  the requester's doorbell
 * 144  the responder's verdict: 0 while it serves
 * 148  the responder's protection domain
 * 256  1 while the requester copies straight to or from the responder's regions
 * 264  a word of scratch for the requester
 * 384  the ring of requests, then that of responses
 * </pre>
 */
final class Channel {
    // Verdicts. Those of failure are about the oldest request that is not acknowledged.
    static final int SERVING = 0;
    static final int STOPPED = 1;
    static final int ACCESS_REFUSED = 2;
    static final int CANNOT_SERVE = 3;

    private static final long REQUESTER_STOPPED = Doorbell.BYTES;
    private static final long REQUESTER_DOORBELL = 128;
    private static final long VERDICT = REQUESTER_DOORBELL + Doorbell.BYTES;
    private static final long DOMAIN = VERDICT + Integer.BYTES;
    private static final long COPYING = 256;
    private static final long SCRATCH = 264;
    private static final long RINGS = 384;

    /** The two kinds of channel. */
    @SuppressWarnings("ImmutableEnumChecker") // A shape is a record of two ints.
    enum Kind {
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

    private final Kind kind;
    private final Mapping mapping;
    private final long base;

    Channel(Kind kind, Descriptor file) {
        this(kind, MemoryFiles.map(file, kind.bytes(), true), 0);
    }

    Channel(Kind kind, Mapping mapping, long offset) {
        this.kind = kind;
        this.mapping = mapping;
        base = mapping.address() + offset;
    }

    /** Creates a channel, and sends it to the peer with a message. */
    static Channel offer(Kind kind, Link link, LinkMessage message) {
        try (Descriptor file = MemoryFiles.createWritable("channel", kind.bytes())) {
            Channel channel = new Channel(kind, file);
            link.send(message, file);
            return channel;
        }
    }

    RingWriter requestWriter() {
        return new RingWriter(base + RINGS, kind.requests);
    }

    RingReader requestReader() {
        return new RingReader(base + RINGS, kind.requests);
    }

    RingWriter responseWriter() {
        return new RingWriter(base + RINGS + kind.requests.bytes(), kind.responses);
    }

    RingReader responseReader() {
        return new RingReader(base + RINGS + kind.requests.bytes(), kind.responses);
    }

    long responderDoorbell() {
        return base;
    }

    long requesterDoorbell() {
        return base + REQUESTER_DOORBELL;
    }

    long scratch() {
        return base + SCRATCH;
    }

    int verdict() {
        return RawMemory.getIntAcquire(base + VERDICT);
    }

    /** Only the first verdict counts. */
    void setVerdict(int verdict) {
        RawMemory.compareAndSetInt(base + VERDICT, SERVING, verdict);
    }

    int responderDomain() {
        return RawMemory.getInt(base + DOMAIN);
    }

    void setResponderDomain(int id) {
        RawMemory.putIntRelease(base + DOMAIN, id);
    }

    /**
     * Starts a direct copy, unless there is a verdict. Each side writes its word before it reads the other's, so a
     * responder that stops either prevents the copy or sees it under way. Call {@link #endCopy} in both cases.
     */
    boolean beginCopy() {
        RawMemory.putIntRelease(base + COPYING, 1);
        VarHandle.fullFence();
        return verdict() == SERVING;
    }

    void endCopy() {
        RawMemory.putIntRelease(base + COPYING, 0);
    }

    boolean isCopying() {
        return RawMemory.getIntAcquire(base + COPYING) != 0;
    }

    boolean hasRequesterStopped() {
        return RawMemory.getIntAcquire(base + REQUESTER_STOPPED) != 0;
    }

    void setRequesterStopped() {
        RawMemory.putIntRelease(base + REQUESTER_STOPPED, 1);
    }

    void unmap() {
        mapping.unmap();
    }
}
