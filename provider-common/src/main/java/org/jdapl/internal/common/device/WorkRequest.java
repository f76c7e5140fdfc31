package org.jdapl.internal.common.device;

import java.util.Objects;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Operation;
import org.jspecify.annotations.Nullable;

/** One posted operation. It is a reused slot of a {@link WorkQueue}, which a device only reads. */
public final class WorkRequest {
    private final Segment first = new Segment();
    private final Segment[] segments;
    private Operation operation = Operation.RECEIVE;
    private long cookie;
    private boolean suppressed;
    private boolean fenced;
    private boolean solicited;
    private boolean unsignalled;
    private boolean implied;
    private int segmentCount;
    private long length;
    private long remoteAddress;
    private int remoteKey;
    private int immediateData;
    private long operand;
    private long replacement;
    private @Nullable Route route;
    private @Nullable Binding binding;
    private @Nullable Hold hold;

    /** Something that must last until a request has finished. Only the owner of the queue deals with it. */
    public interface Hold {
        /** With the queue lock: hears that the request has finished. */
        void letGo(boolean succeeded);
    }

    public WorkRequest(int maxSegments) {
        segments = new Segment[maxSegments];
        segments[0] = first;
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

    /** Starts afresh, with no segments. */
    public void begin(Operation operation, long cookie, CompletionFlags flags) {
        if (this.operation != operation) {
            this.operation = operation;
        }
        this.cookie = cookie;
        suppressed = flags.isSuppressed();
        fenced = flags.isFenced();
        solicited = flags.isSolicited();
        unsignalled = flags.isUnsignalled();
        implied = false;
        segmentCount = 0;
        length = 0;
    }

    /** Appends local memory. An empty piece is left out, since verbs can take a length of 0 for 2 GiB. */
    public void addSegment(Registration registration, long address, long length) {
        if (length > 0) {
            segment(segmentCount++).set(registration, address, length);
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

    public void setRoute(Route route) {
        this.route = route;
    }

    /** Copies all but what a datagram or a bind has of its own. */
    public void copyFrom(WorkRequest other) {
        begin(other.operation, other.cookie, CompletionFlags.DEFAULT);
        suppressed = other.suppressed;
        fenced = other.fenced;
        solicited = other.solicited;
        unsignalled = other.unsignalled;
        for (int i = 0; i < other.segmentCount; i++) {
            Segment segment = other.segments[i];
            addSegment(segment.registration(), segment.address(), segment.length());
        }
        setRemote(other.remoteAddress, other.remoteKey, other.immediateData);
        setOperands(other.operand, other.replacement);
    }

    public Operation operation() {
        return operation;
    }

    public long cookie() {
        return cookie;
    }

    /** Tells whether success needs no prompt report. A device reports it in the end, along with later work. */
    public boolean isSuppressed() {
        return suppressed;
    }

    public boolean isFenced() {
        return fenced;
    }

    public int segmentCount() {
        return segmentCount;
    }

    public Segment segment(int index) {
        return index == 0 ? first : segments[index];
    }

    public boolean uses(Registration memory) {
        for (int i = 0; i < segmentCount; i++) {
            if (segments[i].registration() == memory) {
                return true;
            }
        }
        return false;
    }

    public boolean usesRevokedMemory() {
        for (int i = 0; i < segmentCount; i++) {
            if (segments[i].registration().isRevoked()) {
                return true;
            }
        }
        return false;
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
    public Route route() {
        return Objects.requireNonNull(route);
    }

    /** Tells whether the peer's queue should hear of it as {@linkplain WorkQueue#solicited solicited}. */
    public boolean isSolicited() {
        return solicited;
    }

    public boolean isUnsignalled() {
        return unsignalled;
    }

    /** Marks a step of the next request, which has no event of its own. */
    public void setImplied() {
        implied = true;
    }

    public boolean isImplied() {
        return implied;
    }

    public Binding binding() {
        if (binding == null) {
            binding = new Binding();
        }
        return binding;
    }

    public void setHold(Hold hold) {
        this.hold = hold;
    }

    /** Lets go of the hold, if there is one. */
    public void letGo(boolean succeeded) {
        Hold held = hold;
        if (held != null) {
            hold = null;
            held.letGo(succeeded);
        }
    }
}
