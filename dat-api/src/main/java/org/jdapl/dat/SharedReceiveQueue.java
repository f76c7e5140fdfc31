package org.jdapl.dat;

/**
 * A receive queue that several endpoints share (C's SRQ). Each message takes the oldest receive. A completion goes to
 * the receive dispatcher of the endpoint that got the message, and names that endpoint. The end of a connection flushes
 * at most the one receive that it was filling.
 *
 * <p>Closing it ({@code dat_srq_free}) closes those endpoints. Its unused receives have no events.
 */
public interface SharedReceiveQueue extends DatObject {
    /** Returns the zone that this queue, its memory and its endpoints belong to ({@code dat_srq_query}). */
    ProtectionZone zone();

    /** Returns how many receives can be outstanding. */
    int depth();

    /** Returns the most segments in one receive. */
    int maxSegments();

    /** Returns how many receives count against the depth: each does until its event is taken, or its endpoint closed. */
    int outstanding();

    /** Returns how many receives are still available, as far as the library knows. */
    int available();

    /** Queues memory for the next message to any of the endpoints ({@code dat_srq_post_recv}). */
    default void postReceive(LocalMemoryRegion region, long offset, long length, long cookie) {
        requireTaken(tryPostReceive(region, offset, length, cookie));
    }

    /** Queues segments that one message fills in order. */
    default void postReceive(SegmentList segments, long cookie) {
        requireTaken(tryPostReceive(segments, cookie));
    }

    /** Posts a receive unless the queue is full. */
    boolean tryPostReceive(LocalMemoryRegion region, long offset, long length, long cookie);

    /** Posts a scattered receive unless the queue is full. */
    boolean tryPostReceive(SegmentList segments, long cookie);

    /**
     * Changes the depth, and loses no receive ({@code dat_srq_resize}).
     *
     * @throws DatException {@code INVALID_STATE} if more are outstanding, or the low watermark is higher
     */
    void resize(int depth);

    /**
     * Asks for one {@link EventType#LOW_WATERMARK} on the asynchronous dispatcher as soon as fewer receives than this
     * are available, which may be at once ({@code dat_srq_set_lw}). The watermark then returns to 0, which is off.
     */
    void setLowWatermark(int receives);

    /** Returns the low watermark, or 0 if none is set. */
    int lowWatermark();

    private void requireTaken(boolean taken) {
        if (!taken) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    this + " is full with " + depth() + " receives; take their events, resize it, or use tryPost");
        }
    }
}
