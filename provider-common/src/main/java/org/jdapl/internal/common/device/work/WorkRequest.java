package org.jdapl.internal.common.device.work;

import java.util.Arrays;
import java.util.Objects;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jspecify.annotations.Nullable;

/**
 * A work request (WR): one posted operation, in a reused slot of a {@link WorkQueue}. A device only reads it. The
 * request is also its own first segment, which saves each step of the data path a load.
 */
public final class WorkRequest extends Segment {
    private static final int SUPPRESSED = 1;
    private static final int FENCED = 2;
    private static final int SOLICITED = 4;
    private static final int UNSIGNALLED = 8;
    private static final int IMPLIED = 16;
    private static final int UNSPLIT = 32;
    private static final int PIECE = 64;

    private Segment[] segments;
    private Operation operation = Operation.RECEIVE;
    private long cookie;
    private int flagBits;
    private int segmentCount;
    private long length;
    private long remoteAddress;
    private int remoteKey;
    private int immediateData;
    private long operand;
    private long replacement;
    private @Nullable DeviceAddressHandle addressHandle;
    private @Nullable WindowBinding binding;
    private @Nullable ResourceRef resourceRef;
    private @Nullable RemoteRegion target;

    /** A reference that keeps a resource alive until the request has finished. Only the owner of the queue uses it. */
    public interface ResourceRef {
        /** Is called under the queue lock when the request has finished. */
        void release(boolean succeeded);
    }

    public WorkRequest(int maxSegments) {
        segments = new Segment[maxSegments];
        segments[0] = this;
        for (int i = 1; i < maxSegments; i++) {
            segments[i] = new Segment();
        }
    }

    public static boolean isAtomic(Operation operation) {
        return operation == Operation.FETCH_AND_ADD || operation == Operation.COMPARE_AND_SWAP;
    }

    /** Tells whether an operation brings bytes back from the peer. */
    public static boolean fetches(Operation operation) {
        return operation == Operation.RDMA_READ || isAtomic(operation);
    }

    /** Starts a new request in this slot, with no segments. */
    public void begin(Operation operation, long cookie, CompletionFlags flags) {
        begin(
                operation,
                cookie,
                flags == CompletionFlags.DEFAULT ? 0 : flags == CompletionFlags.SUPPRESS ? SUPPRESSED : bitsOf(flags));
    }

    private void begin(Operation operation, long cookie, int flagBits) {
        if (this.operation != operation) {
            this.operation = operation;
        }
        this.cookie = cookie;
        this.flagBits = flagBits;
        segmentCount = 0;
        length = 0;
    }

    /** Appends local memory. An empty range is left out, because verbs can take a length of 0 to mean 2 GiB. */
    public void addSegment(Registration registration, long address, long length) {
        if (length > 0) {
            (segmentCount == 0 ? this : reserve(segmentCount)).set(registration, address, length);
            segmentCount++;
            this.length += length;
        }
    }

    public void setRemote(long address, int key, int immediateData) {
        remoteAddress = address;
        remoteKey = key;
        this.immediateData = immediateData;
    }

    public void setOperands(long operand, long replacement) {
        this.operand = operand;
        this.replacement = replacement;
    }

    public void setAddressHandle(DeviceAddressHandle addressHandle) {
        this.addressHandle = addressHandle;
    }

    /** Copies another request, except for its address handle, window binding and resource reference. */
    public void copyFrom(WorkRequest other) {
        begin(other.operation, other.cookie, other.flagBits);
        segmentCount = other.segmentCount;
        length = other.length;
        if (segmentCount > 0) {
            set(other);
        }
        for (int i = 1; i < segmentCount; i++) {
            reserve(i).set(other.segments[i]);
        }
        if (operation != Operation.SEND) {
            setRemote(other.remoteAddress, other.remoteKey, other.immediateData);
            setOperands(other.operand, other.replacement);
            if (isUnsplit()) {
                target = other.target;
            }
        }
    }

    public Operation operation() {
        return operation;
    }

    public long cookie() {
        return cookie;
    }

    /** Tells whether a success needs no prompt report. A device reports it eventually, along with later work. */
    public boolean isSuppressed() {
        return (flagBits & SUPPRESSED) != 0;
    }

    public boolean isFenced() {
        return (flagBits & FENCED) != 0;
    }

    public int segmentCount() {
        return segmentCount;
    }

    public Segment segment(int index) {
        return index == 0 ? this : segments[index];
    }

    /**
     * Returns the number of ranges that the application gave. A segment that only continues a range in the next chunk
     * is not counted.
     */
    public int rangeCount() {
        int ranges = segmentCount;
        for (int i = 1; i < segmentCount; i++) {
            long end = segments[i - 1].address() + segments[i - 1].size();
            ranges -= segments[i].address() == end && segments[i].registration().address() == end ? 1 : 0;
        }
        return ranges;
    }

    public boolean uses(Registration memory) {
        for (int i = 0; i < segmentCount; i++) {
            if (segments[i].registration() == memory) {
                return true;
            }
        }
        return false;
    }

    /** Tells whether this is a send of open memory that could be a {@link PlainRequest}. */
    public boolean isPlainSend() {
        return operation == Operation.SEND
                && segmentCount == 1
                && length <= Integer.MAX_VALUE
                && (flagBits & ~SUPPRESSED) == 0
                && !registration().isRevoked();
    }

    public boolean usesRevokedMemory() {
        boolean revoked = segmentCount > 0 && registration().isRevoked();
        for (int i = 1; i < segmentCount; i++) {
            revoked |= segments[i].registration().isRevoked();
        }
        return revoked;
    }

    /** Returns the bytes in all segments. */
    public long length() {
        return length;
    }

    public long remoteAddress() {
        return remoteAddress;
    }

    public int remoteKey() {
        return remoteKey;
    }

    public int immediateData() {
        return immediateData;
    }

    /** Returns the addend of a fetch-and-add, or the expected value of a compare-and-swap. */
    public long operand() {
        return operand;
    }

    public long replacement() {
        return replacement;
    }

    /** Returns the target of a datagram. */
    public DeviceAddressHandle addressHandle() {
        return Objects.requireNonNull(addressHandle);
    }

    /** Tells whether the peer's queue should be told that the message is {@linkplain WorkQueue#solicited solicited}. */
    public boolean isSolicited() {
        return (flagBits & SOLICITED) != 0;
    }

    public boolean isUnsignalled() {
        return (flagBits & UNSIGNALLED) != 0;
    }

    /** Marks this request as a part of the next one, so that it has no event of its own. */
    public void setImplied() {
        flagBits |= IMPLIED;
    }

    public boolean isImplied() {
        return (flagBits & IMPLIED) != 0;
    }

    /** Marks an RDMA transfer that must be split at the peer's chunks before a device can take it. */
    public void setUnsplit(RemoteRegion target) {
        this.target = target;
        flagBits |= UNSPLIT;
    }

    public boolean isUnsplit() {
        return (flagBits & UNSPLIT) != 0;
    }

    /** Returns the peer's memory. Only a request that {@linkplain #isUnsplit has yet to be split} has it. */
    public RemoteRegion target() {
        return Objects.requireNonNull(target);
    }

    /** Starts one piece of a split transfer, with no segments. The last piece completes the whole transfer. */
    public void beginPiece(WorkRequest whole, boolean last) {
        begin(
                last || whole.operation == Operation.RDMA_READ ? whole.operation : Operation.RDMA_WRITE,
                whole.cookie,
                PIECE | (last ? whole.flagBits & ~UNSPLIT : (whole.flagBits & FENCED) | SUPPRESSED | IMPLIED));
    }

    public boolean isPiece() {
        return (flagBits & PIECE) != 0;
    }

    public WindowBinding binding() {
        if (binding == null) {
            binding = new WindowBinding();
        }
        return binding;
    }

    public void setResourceRef(ResourceRef resourceRef) {
        this.resourceRef = resourceRef;
    }

    /** Releases the resource reference, if there is one. */
    public void releaseResource(boolean succeeded) {
        ResourceRef ref = resourceRef;
        if (ref != null) {
            resourceRef = null;
            ref.release(succeeded);
        }
    }

    /**
     * Only a request that crosses chunks has more segments than the application gave, so those are created when first
     * needed.
     */
    private Segment reserve(int index) {
        if (index == segments.length) {
            Segment[] fewer = segments;
            segments = new Segment[2 * index];
            Arrays.setAll(segments, i -> i < index ? fewer[i] : new Segment());
        }
        return segments[index];
    }

    private static int bitsOf(CompletionFlags flags) {
        return (flags.isSuppressed() ? SUPPRESSED : 0)
                | (flags.isFenced() ? FENCED : 0)
                | (flags.isSolicited() ? SOLICITED : 0)
                | (flags.isUnsignalled() ? UNSIGNALLED : 0);
    }
}
