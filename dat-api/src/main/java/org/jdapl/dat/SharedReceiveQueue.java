package org.jdapl.dat;

/**
 * A receive queue that several endpoints share, so that each endpoint does not need receive buffers of its own (C's
 * shared receive queue, SRQ).
 *
 * <p>A message to any of the endpoints fills the oldest receive. The completion goes to the receive dispatcher of the
 * endpoint that got the message, and {@link Event#endpoint} returns that endpoint. When a connection ends, at most one
 * receive is flushed: the receive that the connection was filling.
 *
 * <p>Closing the queue ({@code dat_srq_free}) closes the endpoints that use it. The unused receives are discarded
 * without events.
 */
public interface SharedReceiveQueue extends DatObject {
    /** Returns the zone that this queue, its memory and its endpoints belong to ({@code dat_srq_query}). */
    ProtectionZone zone();

    /** Returns how many receives can be outstanding. */
    int depth();

    /** Returns the maximum number of segments in one receive. */
    int maxSegments();

    /**
     * Returns how many receives count against the depth. A receive counts from its post until you take its event, or
     * until the endpoint that used the receive is closed.
     */
    int outstanding();

    /** Returns how many posted receives no message has used yet, as far as jdapl knows. */
    int available();

    /** Posts a receive, which is memory for one message to any of the endpoints ({@code dat_srq_post_recv}). */
    default void postReceive(LocalMemoryRegion region, long offset, long length, long cookie) {
        requireTaken(tryPostReceive(region, offset, length, cookie));
    }

    /** Posts a receive of several segments, which one message fills in order. */
    default void postReceive(SegmentList segments, long cookie) {
        requireTaken(tryPostReceive(segments, cookie));
    }

    /** Posts a receive, or returns false if the queue is full. */
    boolean tryPostReceive(LocalMemoryRegion region, long offset, long length, long cookie);

    /** Posts a receive of several segments, or returns false if the queue is full. */
    boolean tryPostReceive(SegmentList segments, long cookie);

    /**
     * Changes the depth, and keeps all posted receives ({@code dat_srq_resize}).
     *
     * @throws DatException {@code INVALID_STATE} if the new depth is less than {@link #outstanding} or
     *     {@link #lowWatermark}
     */
    void resize(int depth);

    /**
     * Requests one {@link EventType#LOW_WATERMARK} event for when fewer than the given number of receives are available
     * ({@code dat_srq_set_lw}). The event goes to {@link InterfaceAdapter#asyncDispatcher}, at once if the queue is
     * already below the watermark. The watermark is then reset to 0, which turns it off, so set it again after you have
     * posted more receives.
     */
    void setLowWatermark(int receives);

    /** Returns the low watermark, or 0 if none is set. */
    int lowWatermark();

    private void requireTaken(boolean taken) {
        if (!taken) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    this + " is full with " + depth() + " receives; take the events of finished receives,"
                            + " resize the queue, or use tryPostReceive, which returns false instead of throwing");
        }
    }
}
