package org.jdapl.messaging;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.jvm.ConfinedBuffers;
import org.jspecify.annotations.Nullable;

/** A message that is being sent. */
final class PendingSend extends MessengerFuture<Void> {
    private static final LocalMemoryRegion[] NO_REGIONS = {};
    private static final int[] ONLY_START = {0};
    private static final byte[][] NO_ROWS = {};

    final int tag;
    final int length;

    /** Whether the message waits for others to share its datagram. */
    boolean awaitsBatch;

    /** The established session that has taken the message. */
    @Nullable
    PeerSession session;

    /** How many of the transport's sends must complete before the device has finished with the application's memory. */
    long sendsNeeded;

    @Nullable
    MessagingException failure;

    /** What a read of a buffer threw. Nothing more of the message is sent then. */
    private @Nullable Throwable fault;

    /** False once the device has failed to read a buffer. A copy then finds out why. */
    private boolean gathers = true;

    private final String peer;

    /** The count of the peer's pending sends, which includes this one. */
    private @Nullable AtomicInteger permits;

    /** The non-empty buffers of the message. */
    private final ByteBuffer[] slices;

    private final int[] starts;
    private @Nullable LocalMemoryRegion[] regions = NO_REGIONS;

    private byte[][] faultTrigger = NO_ROWS;

    PendingSend(MessengerLoop loop, String peer, int tag, ByteBuffer[] buffers) {
        super(loop);
        this.peer = peer;
        this.tag = tag;
        ByteBuffer[] nonEmpty = new ByteBuffer[buffers.length];
        int[] offsets = buffers.length == 1 ? ONLY_START : new int[buffers.length];
        int count = 0;
        long total = 0;
        for (ByteBuffer buffer : buffers) {
            ByteBuffer slice = buffer.slice();
            if (slice.hasRemaining()) {
                if (count > 0) {
                    offsets[count] = (int) total;
                }
                nonEmpty[count++] = slice;
                total += slice.remaining();
            }
        }
        if (total > Messenger.MAX_MESSAGE_SIZE) {
            throw new DatException(
                    ReturnType.LENGTH_ERROR,
                    "the message has " + total + " bytes, but the limit is " + Messenger.MAX_MESSAGE_SIZE);
        }
        length = (int) total;
        slices = count == buffers.length ? nonEmpty : Arrays.copyOf(nonEmpty, count);
        starts = count == buffers.length ? offsets : Arrays.copyOf(offsets, count);
    }

    /**
     * Copies the buffers that are confined to the calling thread. The messenger's thread could not read them, or, if it
     * is the caller, would read them after its callback has closed the arena.
     */
    void copyUnlessAccessibleBy(Thread reader) {
        for (int i = 0; i < slices.length && fault == null; i++) {
            if (!ConfinedBuffers.isAccessibleBy(slices[i], reader)) {
                try {
                    byte[] copy = new byte[slices[i].capacity()];
                    slices[i].get(0, copy);
                    raiseFaultOfCopy(slices[i]);
                    slices[i] = ByteBuffer.wrap(copy);
                } catch (RuntimeException | InternalError | OutOfMemoryError e) {
                    fault = e;
                }
            }
        }
    }

    /** Counts this send against {@code maxPendingSends}, or returns false. */
    boolean tryAcquirePermit() {
        permits = loop.sendPermits.tryAcquire(peer);
        return permits != null;
    }

    @Override
    void begin() {
        loop.peers.send(peer, this);
    }

    boolean isUnreadable() {
        return fault != null;
    }

    /** Returns the failure of a message that could not be read, or null. */
    @Nullable
    MessagingException readFailure() {
        if (fault == null) {
            return null;
        }
        // The JVM's own words for SIGBUS name no cause.
        String cause = fault instanceof InternalError
                ? "the buffer maps a page of a file that cannot be loaded;"
                        + " the file may have been truncated, or its device may have failed"
                : fault.toString();
        return new MessagingException(
                fault instanceof OutOfMemoryError
                        ? MessagingException.Reason.TOO_LARGE
                        : MessagingException.Reason.BROKEN,
                "cannot read a buffer of the message with tag " + tag + ": " + cause,
                fault);
    }

    void stopGathering() {
        gathers = false;
    }

    /**
     * Registers each direct buffer that fills at least one frame. Shorter buffers are cheaper to copy. A buffer that
     * cannot be registered is copied too.
     */
    void register(ProtectionZone zone, int frameBytes) {
        regions = new LocalMemoryRegion[slices.length];
        for (int i = 0; i < slices.length; i++) {
            if (slices[i].isDirect() && slices[i].capacity() >= frameBytes) {
                try {
                    regions[i] = zone.register(slices[i]);
                } catch (DatException e) {
                    regions[i] = null;
                }
            }
        }
    }

    /**
     * Adds a range of the message to the packet that the transport is building, and returns how many bytes were added
     * without a copy. If the message {@link #isUnreadable} afterwards, the packet must not be sent.
     */
    int addTo(UdTransport transport, PacketFlyweight packet, int offset, int size) {
        try {
            return add(transport, packet, offset, size);
        } catch (RuntimeException | InternalError e) {
            fault = e;
            return 0;
        }
    }

    private int add(UdTransport transport, PacketFlyweight packet, int offset, int size) {
        int found = offset == 0 ? 0 : Arrays.binarySearch(starts, offset);
        int uncopied = 0;
        for (int i = found < 0 ? -found - 2 : found, done = 0; done < size; i++) {
            int from = offset + done - starts[i];
            int step = Math.min(size - done, slices[i].capacity() - from);
            LocalMemoryRegion region = regions.length == 0 || !gathers ? null : regions[i];
            if (region == null) {
                if (!packet.append(slices[i], from, step)) {
                    raiseFaultOfCopy(slices[i]);
                }
            } else {
                transport.gather(this, region, from, step);
                uncopied += step;
            }
            done += step;
        }
        return uncopied;
    }

    /** Copies the message into an array. Returns false if a buffer could not be read. */
    boolean copyTo(byte[] target) {
        try {
            for (int i = 0; i < slices.length; i++) {
                slices[i].get(0, target, starts[i], slices[i].capacity());
                raiseFaultOfCopy(slices[i]);
            }
            return true;
        } catch (RuntimeException | InternalError e) {
            fault = e;
            return false;
        }
    }

    /** Returns the buffers to the application and completes the future. This method is called once. */
    void finish(@Nullable MessagingException outcome) {
        for (LocalMemoryRegion region : regions) {
            if (region != null) {
                region.close();
            }
        }
        // The application may keep this future for long.
        session = null;
        Arrays.fill(slices, null);
        Objects.requireNonNull(permits).decrementAndGet();
        if (outcome == null) {
            succeed(null);
        } else {
            fail(outcome);
        }
    }

    /**
     * Forces a pending memory fault to be thrown now. When a copy hits the pages of a truncated file, the JVM abandons
     * the copy and throws only at the next call into the VM. By then stale bytes would have been sent. Allocating an
     * array whose dimensions the compiler cannot know makes such a call.
     */
    private void raiseFaultOfCopy(ByteBuffer source) {
        if (source.isDirect()) {
            int rows = faultTrigger.length % 2 + 1;
            faultTrigger = new byte[rows][0];
        }
    }
}
