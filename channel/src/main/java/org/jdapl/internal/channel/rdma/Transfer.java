package org.jdapl.internal.channel.rdma;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An application's read or write of an exposure, and its future. The monitor of its {@link TransferQueue} guards it. Once the
 * application has ended the future, by a cancel or a timeout, its buffer is not touched again.
 */
final class Transfer extends CompletableFuture<Void> {
    final boolean read;
    final ExposureKey key;
    final long offset;

    /** The local bytes, from index 0. */
    final ByteBuffer bytes;

    private final Object monitor;

    /** The bytes that have been cut into pieces. */
    int started;

    int unfinishedPieces;
    boolean queued = true;

    /** Once this is set, no further piece starts or is copied. */
    @Nullable
    Throwable error;

    Transfer(Object monitor, boolean read, ExposureKey key, long offset, ByteBuffer bytes) {
        this.monitor = monitor;
        this.read = read;
        this.key = key;
        this.offset = offset;
        this.bytes = bytes;
    }

    @Override
    public boolean complete(Void nothing) {
        abandon();
        return super.complete(null);
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        abandon();
        return super.completeExceptionally(failure);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        abandon();
        return super.cancel(mayInterruptIfRunning);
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

    /** Tells the application, and so runs its callbacks. An abandoned transfer is left to the call that abandoned it. */
    void publish() {
        Throwable failure;
        synchronized (monitor) {
            failure = error;
        }
        if (failure == null) {
            super.complete(null);
        } else if (!(failure instanceof Abandoned)) {
            super.completeExceptionally(failure);
        }
    }

    private void abandon() {
        synchronized (monitor) {
            fail(new Abandoned());
        }
    }

    private static final class Abandoned extends Exception {
        private static final long serialVersionUID = 1;
    }
}
