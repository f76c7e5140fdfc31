package org.jdapl.internal.channel.ring;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.common.buffer.RawMemory;

/**
 * The layout of the region that each side of a connection opens to the other, in version 1 of the format. It holds the
 * ring that its <em>owner</em> reads, and the words that the owner looks at often. Numbers are little-endian.
 *
 * <pre>
 * offset 0  the peer's {@link WakeUpRequest} for records
 *        8  the position, with bit 0 set, at which the ring has rested since its pages were freed; or 0
 *      128  the credit: the position up to which the peer has freed its ring
 *      256  the position up to which the peer has read, and at 264 the messages that it has taken
 *      384  the peer's {@link WakeUpRequest} for credit
 *      392  1 once the peer has closed the channel, or 2 while its process is exiting
 *      400  a word that the peer may write to no effect
 *      408  the source of the owner's write of the word at 392
 *      480  the control message that the owner is sending
 *      512  the owner's receives, each with room for a control message
 *     2048  the ring
 * </pre>
 *
 * <p>The words below 392 are used only if the sides have mapped each other's regions. The peer can write everything here.
 */
@SuppressWarnings("ReachabilityFenceUsage") // No access to the memory follows an exception.
public final class RingRegion {
    public static final int CLOSED = 392;
    public static final int PROBE = 400;
    public static final int CLOSED_SOURCE = 408;
    public static final int CONTROL_BYTES = 32;
    public static final int OUTGOING_CONTROL = 480;
    public static final int MAX_RECEIVES = 48;

    /** The ring shares the first page with the words, so a channel that has said little touches only that page. */
    public static final int RING = 2048;

    // The values of the word at CLOSED
    public static final int MARK_OPEN = 0;
    public static final int MARK_CLOSED = 1;
    public static final int MARK_EXITING = 2;

    private static final int RECORD_REQUEST = 0;
    private static final int RESTING = 8;
    private static final int CREDIT = 128;
    private static final int READ = 256;
    private static final int TAKEN = 264;
    private static final int CREDIT_REQUEST = 384;
    private static final int RECEIVES = 512;

    private final ByteBuffer bytes;
    private final long address;

    /** The buffer has {@link #RING} bytes and a power of two more. It stays safe to touch while it is reachable. */
    public RingRegion(ByteBuffer bytes) {
        this.bytes = bytes;
        address = RawMemory.addressOf(bytes);
    }

    public static int receiveOffset(int index) {
        return RECEIVES + index * CONTROL_BYTES;
    }

    /** Tells whether the words can be accessed atomically, which a peer's description of its region may prevent. */
    public boolean isAligned() {
        return address % Records.LINE == 0;
    }

    public int capacity() {
        return bytes.capacity() - RING;
    }

    public ByteBuffer slice(int offset, int length) {
        return bytes.slice(offset, length);
    }

    public WakeUpRequest recordRequest() {
        return new WakeUpRequest(bytes, address + RECORD_REQUEST);
    }

    public WakeUpRequest creditRequest() {
        return new WakeUpRequest(bytes, address + CREDIT_REQUEST);
    }

    /** Returns what the peer has stored at {@link #CLOSED}. */
    public long peersMark() {
        return get(CLOSED);
    }

    /** Stores a mark at {@link #CLOSED} or {@link #CLOSED_SOURCE}. */
    public void mark(int offset, int mark) {
        put(offset, mark);
    }

    public void setCredit(long position) {
        put(CREDIT, position);
    }

    /** Returns the position that {@link #setProgress} has stored. */
    public long readPosition() {
        return get(READ);
    }

    ByteBuffer ring() {
        return slice(RING, capacity());
    }

    boolean restsAt(long position) {
        return get(RESTING) == (position | 1);
    }

    /** Spares the reader a look at the ring, which would fault a page in again. */
    void setResting(long position) {
        put(RESTING, position | 1);
    }

    void clearResting() {
        put(RESTING, 0);
    }

    long credit() {
        return get(CREDIT);
    }

    long messagesTaken() {
        return get(TAKEN);
    }

    void setProgress(long position, long messagesTaken) {
        RawMemory.putLong(address + TAKEN, messagesTaken);
        put(READ, position);
    }

    private long get(int offset) {
        long value = RawMemory.getLongAcquire(address + offset);
        Reference.reachabilityFence(bytes);
        return value;
    }

    private void put(int offset, long value) {
        RawMemory.putLongRelease(address + offset, value);
        Reference.reachabilityFence(bytes);
    }
}
