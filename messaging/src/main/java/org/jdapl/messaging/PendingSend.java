package org.jdapl.messaging;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/** A message that is being sent. */
final class PendingSend {
    final int tag;
    final int length;
    final CompletableFuture<Void> future = new CompletableFuture<>();

    /** How many of the port's sends must have completed before the device is done with the application's memory. */
    long sendsNeeded;

    @Nullable
    MessagingException failure;

    private final Runnable onEnd;

    /** None is empty. */
    private final ByteBuffer[] pieces;

    private final int[] starts;
    private @Nullable LocalMemoryRegion[] regions = {};

    private byte[][] scrap = {};

    PendingSend(int tag, ByteBuffer[] buffers, Runnable onEnd) {
        this.tag = tag;
        this.onEnd = onEnd;
        ByteBuffer[] slices = new ByteBuffer[buffers.length];
        int[] offsets = new int[buffers.length];
        int count = 0;
        long total = 0;
        for (ByteBuffer buffer : buffers) {
            ByteBuffer slice = buffer.slice();
            if (slice.hasRemaining()) {
                slices[count] = slice;
                offsets[count++] = (int) total;
                total += slice.remaining();
            }
        }
        if (total > Messenger.MAX_MESSAGE_SIZE) {
            throw new DatException(
                    ReturnType.LENGTH_ERROR,
                    "a message has at most " + Messenger.MAX_MESSAGE_SIZE + " bytes, not " + total);
        }
        length = (int) total;
        pieces = count == buffers.length ? slices : Arrays.copyOf(slices, count);
        starts = count == buffers.length ? offsets : Arrays.copyOf(offsets, count);
    }

    /** Registers the direct pieces that fill a frame. Shorter ones cost less to copy, and one that cannot be registered is copied too. */
    void register(ProtectionZone zone, int frameBytes) {
        regions = new LocalMemoryRegion[pieces.length];
        for (int i = 0; i < pieces.length; i++) {
            if (pieces[i].isDirect() && pieces[i].capacity() >= frameBytes) {
                try {
                    regions[i] = zone.register(pieces[i]);
                } catch (DatException e) {
                    regions[i] = null;
                }
            }
        }
    }

    /**
     * Adds a range to the packet that a port is writing, and returns how many bytes of it were not copied.
     *
     * @throws InternalError if a piece is a mapping of a file that has been truncated
     */
    int addTo(UdTransport port, PacketFlyweight packet, int offset, int size) {
        int found = Arrays.binarySearch(starts, offset);
        int uncopied = 0;
        for (int i = found < 0 ? -found - 2 : found, done = 0; done < size; i++) {
            int from = offset + done - starts[i];
            int step = Math.min(size - done, pieces[i].capacity() - from);
            LocalMemoryRegion region = regions.length == 0 ? null : regions[i];
            if (region == null) {
                packet.append(pieces[i], from, step);
                raiseFaultOfCopy(pieces[i]);
            } else {
                port.gather(region, from, step);
                sendsNeeded = port.posted() + 1;
                uncopied += step;
            }
            done += step;
        }
        return uncopied;
    }

    /** Tells whether all of it could be read. */
    boolean copyTo(byte[] target) {
        try {
            for (int i = 0; i < pieces.length; i++) {
                pieces[i].get(0, target, starts[i], pieces[i].capacity());
                raiseFaultOfCopy(pieces[i]);
            }
            return true;
        } catch (InternalError fault) {
            return false;
        }
    }

    /** Gives the buffers back to the application. Called once. */
    void complete(@Nullable MessagingException outcome) {
        for (LocalMemoryRegion region : regions) {
            if (region != null) {
                region.close();
            }
        }
        onEnd.run();
        if (outcome == null) {
            future.complete(null);
        } else {
            future.completeExceptionally(outcome);
        }
    }

    /**
     * The JVM abandons a copy from pages that are gone, and throws only at its next call into the VM, by when stale bytes would have been sent.
     * An array whose dimensions the compiler cannot know takes such a call.
     */
    private void raiseFaultOfCopy(ByteBuffer source) {
        if (source.isDirect()) {
            int rows = scrap.length % 2 + 1;
            scrap = new byte[rows][0];
        }
    }
}
