package org.jdapl.internal.channel.rdma;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.LocalMemoryRegion;
import org.jspecify.annotations.Nullable;

/** An application's read or write of an exposure. The monitor of its {@link TransferQueue} guards it. */
final class Transfer {
    final boolean read;
    final ExposureKey key;
    final long offset;

    /** The local bytes, from index 0. */
    final ByteBuffer bytes;

    /** Their registration, or null if they pass through the bounce buffer. */
    final @Nullable LocalMemoryRegion region;

    final CompletableFuture<Void> future = new CompletableFuture<>();

    /** The bytes that have been cut into pieces. */
    int started;

    int unfinishedPieces;
    boolean queued = true;

    @Nullable
    Throwable error;

    Transfer(boolean read, ExposureKey key, long offset, ByteBuffer bytes, @Nullable LocalMemoryRegion region) {
        this.read = read;
        this.key = key;
        this.offset = offset;
        this.bytes = bytes;
        this.region = region;
    }

    int remaining() {
        return bytes.capacity() - started;
    }

    /** Keeps the first error. */
    void fail(Throwable cause) {
        if (error == null) {
            error = cause;
        }
    }

    /** Ends the device's access to the local bytes, and then tells the application. This may wait. */
    void complete() {
        try {
            if (region != null) {
                region.close();
            }
        } finally {
            if (error == null) {
                future.complete(null);
            } else {
                future.completeExceptionally(error);
            }
        }
    }
}
