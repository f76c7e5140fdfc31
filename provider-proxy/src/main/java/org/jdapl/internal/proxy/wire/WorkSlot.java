package org.jdapl.internal.proxy.wire;

import java.util.List;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.address.DatagramSource;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkRequest;

/**
 * The layout of one operation in a {@link SlotRing}: a cache line that the client writes, a cache line for the
 * completion, and the segments. Each method takes the slot's address.
 */
public final class WorkSlot {
    /** The code of an operation or a status is its index in one of these lists, so only append to them. */
    private static final List<Operation> OPERATIONS = List.of(
            Operation.SEND,
            Operation.RECEIVE,
            Operation.RDMA_WRITE,
            Operation.RDMA_READ,
            Operation.RDMA_WRITE_WITH_IMMEDIATE,
            Operation.RECEIVE_IMMEDIATE,
            Operation.FETCH_AND_ADD,
            Operation.COMPARE_AND_SWAP,
            Operation.SEND_WITH_INVALIDATE,
            Operation.RECEIVE_INVALIDATE,
            Operation.BIND,
            Operation.UNBIND);

    private static final List<CompletionStatus> STATUSES = List.of(
            CompletionStatus.SUCCESS,
            CompletionStatus.FLUSHED,
            CompletionStatus.LOCAL_LENGTH,
            CompletionStatus.LOCAL_ENDPOINT,
            CompletionStatus.LOCAL_PROTECTION,
            CompletionStatus.BAD_RESPONSE,
            CompletionStatus.REMOTE_ACCESS,
            CompletionStatus.REMOTE_RESPONDER,
            CompletionStatus.TRANSPORT,
            CompletionStatus.RECEIVER_NOT_READY,
            CompletionStatus.BIND_FAILED);

    private static final Privilege[] REMOTE_PRIVILEGES = {
        Privilege.REMOTE_READ, Privilege.REMOTE_WRITE, Privilege.REMOTE_ATOMIC
    };

    private static final int OPERATION = 0;
    private static final int SOLICITED = 4;
    private static final int UNSIGNALED = 5;
    private static final int SEGMENT_COUNT = 8;
    private static final int KEY = 12;
    private static final int ADDRESS = 16;
    private static final int OPERAND = 24;
    private static final int REPLACEMENT = 32;
    private static final int IMMEDIATE = 40;
    private static final int TARGET_ID = 44;
    private static final int BOUND_REGION = 48;
    private static final int BOUND_PRIVILEGES = 52;
    private static final int BOUND_LENGTH = 56;

    private static final int STATUS = 64;
    private static final int OUTCOME = 68;
    private static final int RESULT_LENGTH = 72;
    private static final int RESULT_IMMEDIATE = 80;
    private static final int NEXT = 84;
    private static final int SENDER_QUEUE_PAIR = 88;
    private static final int SENDER_LID = 92;
    private static final int SENDER_GID = 96;

    private static final int SEGMENTS = 128;
    private static final int SEGMENT_BYTES = 24;
    private static final int SEGMENT_OFFSET = 8;
    private static final int SEGMENT_SIZE = 16;
    private static final int CACHE_LINE = 64;

    private WorkSlot() {}

    static long bytes(int maxSegments) {
        return (SEGMENTS + (long) SEGMENT_BYTES * maxSegments + CACHE_LINE - 1) & -CACHE_LINE;
    }

    /** Writes the piece of a request that starts at an offset, except for its segments, target id and binding. */
    public static void setRequest(long slot, WorkRequest request, long offset) {
        RawMemory.putInt(slot + OPERATION, OPERATIONS.indexOf(request.operation()));

        RawMemory.putByte(slot + SOLICITED, (byte) (request.isSolicited() ? 1 : 0));
        RawMemory.putInt(slot + KEY, request.remoteKey());
        RawMemory.putLong(slot + ADDRESS, request.remoteAddress() + offset);
        RawMemory.putLong(slot + OPERAND, request.operand());
        RawMemory.putLong(slot + REPLACEMENT, request.replacement());
        RawMemory.putInt(slot + IMMEDIATE, request.immediateData());
    }

    /** Starts a request with what {@link #setRequest} wrote, and tells whether the operation is a known one. */
    public static boolean getRequest(long slot, WorkRequest request, long cookie) {
        int code = RawMemory.getInt(slot + OPERATION);
        if (code < 0 || code >= OPERATIONS.size()) {
            return false;
        }

        request.begin(
                OPERATIONS.get(code),
                cookie,
                RawMemory.getByte(slot + SOLICITED) == 0 ? CompletionFlags.DEFAULT : CompletionFlags.SOLICITED);
        request.setRemote(
                RawMemory.getLong(slot + ADDRESS), RawMemory.getInt(slot + KEY), RawMemory.getInt(slot + IMMEDIATE));
        request.setOperands(RawMemory.getLong(slot + OPERAND), RawMemory.getLong(slot + REPLACEMENT));
        return true;
    }

    /** Sets whether a successful completion may skip the doorbell, and be taken along with a later one. */
    public static void setUnsignaled(long slot, boolean unsignaled) {
        RawMemory.putByte(slot + UNSIGNALED, (byte) (unsignaled ? 1 : 0));
    }

    public static boolean isUnsignaled(long slot) {
        return RawMemory.getByte(slot + UNSIGNALED) != 0;
    }

    /** Sets the id of the address handle of a datagram, or of the window of a bind or an unbind. */
    public static void setTargetId(long slot, int id) {
        RawMemory.putInt(slot + TARGET_ID, id);
    }

    public static int targetId(long slot) {
        return RawMemory.getInt(slot + TARGET_ID);
    }

    public static void setBinding(long slot, int region, WindowBinding binding) {
        int granted = 0;
        for (int i = 0; i < REMOTE_PRIVILEGES.length; i++) {
            granted |= binding.grants(REMOTE_PRIVILEGES[i]) ? 1 << i : 0;
        }
        RawMemory.putInt(slot + BOUND_REGION, region);
        RawMemory.putInt(slot + BOUND_PRIVILEGES, granted);
        RawMemory.putLong(slot + BOUND_LENGTH, binding.length());
    }

    public static int boundRegion(long slot) {
        return RawMemory.getInt(slot + BOUND_REGION);
    }

    public static long boundLength(long slot) {
        return RawMemory.getLong(slot + BOUND_LENGTH);
    }

    /** Returns the privileges of a bind, as the bits that {@link WindowBinding} uses. */
    public static int boundPrivileges(long slot) {
        int granted = RawMemory.getInt(slot + BOUND_PRIVILEGES);
        int bits = 0;
        for (int i = 0; i < REMOTE_PRIVILEGES.length; i++) {
            bits |= (granted & (1 << i)) == 0 ? 0 : WindowBinding.bitOf(REMOTE_PRIVILEGES[i]);
        }
        return bits;
    }

    public static void setSegmentCount(long slot, int count) {
        RawMemory.putInt(slot + SEGMENT_COUNT, count);
    }

    public static int segmentCount(long slot) {
        return RawMemory.getInt(slot + SEGMENT_COUNT);
    }

    public static void setSegment(long slot, int index, int region, long offset, long size) {
        RawMemory.putInt(segment(slot, index), region);
        RawMemory.putLong(segment(slot, index) + SEGMENT_OFFSET, offset);
        RawMemory.putLong(segment(slot, index) + SEGMENT_SIZE, size);
    }

    public static int segmentRegion(long slot, int index) {
        return RawMemory.getInt(segment(slot, index));
    }

    public static long segmentOffset(long slot, int index) {
        return RawMemory.getLong(segment(slot, index) + SEGMENT_OFFSET);
    }

    public static long segmentSize(long slot, int index) {
        return RawMemory.getLong(segment(slot, index) + SEGMENT_SIZE);
    }

    public static void setResult(
            long slot, CompletionStatus status, Operation outcome, long length, int immediateData) {
        RawMemory.putInt(slot + STATUS, STATUSES.indexOf(status));
        RawMemory.putInt(slot + OUTCOME, OPERATIONS.indexOf(outcome));
        RawMemory.putLong(slot + RESULT_LENGTH, length);
        RawMemory.putInt(slot + RESULT_IMMEDIATE, immediateData);
    }

    public static CompletionStatus status(long slot) {
        return STATUSES.get(RawMemory.getInt(slot + STATUS));
    }

    public static Operation outcome(long slot) {
        return OPERATIONS.get(RawMemory.getInt(slot + OUTCOME));
    }

    public static long resultLength(long slot) {
        return RawMemory.getLong(slot + RESULT_LENGTH);
    }

    public static int resultImmediate(long slot) {
        return RawMemory.getInt(slot + RESULT_IMMEDIATE);
    }

    public static void setSender(long slot, DatagramSource sender) {
        RawMemory.putInt(slot + SENDER_QUEUE_PAIR, sender.queuePair());
        RawMemory.putInt(slot + SENDER_LID, sender.lid());
        RawMemory.putLong(slot + SENDER_GID, sender.gidHigh());
        RawMemory.putLong(slot + SENDER_GID + Long.BYTES, sender.gidLow());
    }

    public static void getSender(long slot, DatagramSource sender) {
        sender.set(
                RawMemory.getInt(slot + SENDER_QUEUE_PAIR),
                RawMemory.getInt(slot + SENDER_LID),
                RawMemory.getLong(slot + SENDER_GID),
                RawMemory.getLong(slot + SENDER_GID + Long.BYTES));
    }

    public static int next(long slot) {
        return RawMemory.getInt(slot + NEXT);
    }

    static void setNext(long slot, int number) {
        RawMemory.putInt(slot + NEXT, number);
    }

    private static long segment(long slot, int index) {
        return slot + SEGMENTS + (long) SEGMENT_BYTES * index;
    }
}
