package org.jdapl.internal.channel.rdma;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.internal.channel.endpoint.ChannelControl;
import org.jspecify.annotations.Nullable;

/** One buffer or file that the peer may reach. It is either a region, or a {@link Backing} that this side serves. */
public final class Exposure {
    private final Exposures owner;
    private final ExposureKey key;
    private final @Nullable LocalMemoryRegion region;
    private final @Nullable Backing backing;

    /** Completes when the peer no longer uses the key. */
    final CompletableFuture<Void> unused = new CompletableFuture<>();

    /** Held during a copy, so that none outlasts the close. */
    private final ReentrantLock serving = new ReentrantLock();

    private volatile boolean revoked;

    Exposure(Exposures owner, ExposureKey key, @Nullable LocalMemoryRegion region, @Nullable Backing backing) {
        this.owner = owner;
        this.key = key;
        this.region = region;
        this.backing = backing;
    }

    public ExposureKey key() {
        return key;
    }

    /** Returns the memory of an exposure from {@link Exposures#allocate}. */
    public ByteBuffer view() {
        return Objects.requireNonNull(region).view(0, (int) key.length());
    }

    public boolean isRevoked() {
        return revoked;
    }

    /** Withdraws the exposure. A second call does nothing. */
    public void close() {
        owner.withdraw(this);
    }

    /** Carries out a fetch or a store, and returns the value of its answer. */
    int serve(ChannelControl request, ByteBuffer bounce) {
        boolean store = request.type() == ChannelControl.STORE;
        long offset = request.offset();
        int length = request.value();
        serving.lock();
        try {
            if (revoked
                    || backing == null
                    || (store && !key.writable())
                    || (offset | length) < 0
                    || length > bounce.capacity()
                    || offset > key.length() - length) {
                return ChannelControl.NOT_EXPOSED;
            }
            if (store) {
                backing.write(offset, bounce.slice(0, length));
            } else {
                backing.read(offset, bounce.slice(0, length));
            }
            return ChannelControl.DONE;
        } catch (IOException | RuntimeException | InternalError e) {
            // The last is a fault in a mapped file.
            return ChannelControl.COPY_FAILED;
        } finally {
            serving.unlock();
        }
    }

    /** Ends all access, whether or not the peer knows. */
    void revoke() {
        serving.lock();
        try {
            revoked = true;
            if (region != null) {
                region.close();
            } else if (backing != null) {
                backing.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            serving.unlock();
        }
    }
}
