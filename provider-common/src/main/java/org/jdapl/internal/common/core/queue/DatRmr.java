package org.jdapl.internal.common.core.queue;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.SpinLock;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.memory.DatLmr;
import org.jdapl.internal.common.core.memory.ZoneContext;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Futures;
import org.jspecify.annotations.Nullable;

/**
 * A memory window, which DAT calls a remote memory region (RMR). It counts as bound from the post of a bind to the post
 * of an unbind. Where no work request can revoke its key, it closes the device's window, and the next bind creates a
 * new one. A thread may take the window's lock while it holds a queue lock.
 */
public final class DatRmr extends Resource implements MemoryWindow {
    private static final Privilege[] REMOTE = {Privilege.REMOTE_READ, Privilege.REMOTE_WRITE, Privilege.REMOTE_ATOMIC};

    private final ZoneContext zone;
    private final WindowRegistry windows;

    private final SpinLock lock = new SpinLock();
    private Generation current;

    // The latest bind. The length is 0 after an unbind.
    private long address;
    private long length;
    private int key;
    private int granted;

    /** One window of the device, and what it is or may yet be bound to. Each revocation starts a new generation. */
    private final class Generation implements WorkRequest.ResourceRef {
        /** Null from a revocation until the next bind. */
        @Nullable
        DeviceWindow window;

        /** The region of each unfinished bind and unbind, in the order of posting. */
        final ArrayDeque<DatLmr> pendingRegions = new ArrayDeque<>();

        @Nullable
        DatLmr region;

        @Nullable
        PostingQueue requests;

        boolean bound;

        boolean isInUse() {
            assert lock.isHeldByCurrentThread();
            return bound || !pendingRegions.isEmpty();
        }

        void hold(WorkRequest request, DatLmr subject) {
            assert lock.isHeldByCurrentThread();
            pendingRegions.add(subject);
            request.setResourceRef(this);
        }

        /** After a failure the binding is unknown, so the window stays in use until the connection's end revokes it. */
        @Override
        public void release(boolean succeeded) {
            lock.lock();
            if (succeeded) {
                pendingRegions.remove();
            }
            lock.unlock();
        }
    }

    private DatRmr(ZoneContext zone, WindowRegistry windows, DeviceWindow window) {
        super(Kind.MEMORY_WINDOW, zone.resource());
        this.zone = zone;
        this.windows = windows;
        current = new Generation();
        current.window = window;
        key = window.key();
        windows.add(window, this);
        dependOn(zone.resource());
    }

    public static DatRmr create(ZoneContext zone, WindowRegistry windows) {
        return zone.resource()
                .create(
                        zone.domain()::createWindow,
                        window -> new DatRmr(zone, windows, window),
                        unused -> discard(zone, unused));
    }

    static int remoteBits(Set<Privilege> privileges) {
        if (privileges.contains(Privilege.LOCAL_WRITE)) {
            throw Checks.invalid("a window has remote privileges only, not LOCAL_WRITE");
        }
        int bits = 0;
        for (Privilege privilege : REMOTE) {
            bits |= privileges.contains(privilege) ? WindowBinding.bitOf(privilege) : 0;
        }
        return bits;
    }

    @Override
    public ProtectionZone zone() {
        return zone.protectionZone();
    }

    @Override
    public Optional<LocalMemoryRegion> region() {
        return query(() -> Optional.ofNullable(current.bound ? current.region : null));
    }

    @Override
    public Set<Privilege> privileges() {
        int bits = query(() -> current.bound ? granted : 0);
        Set<Privilege> privileges = EnumSet.allOf(Privilege.class);
        privileges.removeIf(privilege -> (bits & WindowBinding.bitOf(privilege)) == 0);
        return Collections.unmodifiableSet(privileges);
    }

    @Override
    public RemoteRegion remote() {
        return query(() -> {
            if (length == 0) {
                throw new DatException(ReturnType.INVALID_STATE, this + " is not bound; post a bind first");
            }
            return RemoteRegion.of(address, length, key);
        });
    }

    ZoneContext zoneContext() {
        return zone;
    }

    boolean isBoundThrough(PostingQueue requests) {
        lock.lock();
        try {
            return current.bound && current.requests == requests;
        } finally {
            lock.unlock();
        }
    }

    /** Gives this window a device's window again after a revocation. The caller holds no lock. */
    void renewIfRevoked() {
        // Each bind comes here, and a lambda would allocate.
        lock.lock();
        boolean revoked = current.window == null;
        lock.unlock();
        if (revoked) {
            create(zone.domain()::createWindow, this::adopt, unused -> discard(zone, unused));
        }
    }

    /**
     * Fills in a bind that is about to be posted.
     *
     * @param connected false if the bind will only be flushed
     * @param unbind the slot in front of the bind, if the window was bound through this queue when the caller checked
     * @return false if the window has been revoked since {@link #renewIfRevoked}
     */
    boolean bind(
            PostingQueue requests,
            boolean connected,
            @Nullable WorkRequest unbind,
            WorkRequest bind,
            DatLmr region,
            long offset,
            long size,
            int privileges) {
        assert requests.lock.isHeldByCurrentThread();
        lock.lock();
        try {
            requireUsableThrough(requests);
            // The check is under the window's lock, so either it sees the region's close, or the close sees this bind.
            region.requireOpen();
            DeviceWindow window = current.window;
            if (window == null) {
                return false;
            }

            if (unbind != null) {
                unbind.begin(
                        Operation.UNBIND,
                        0,
                        bind.isFenced()
                                ? CompletionFlags.SUPPRESS.with(CompletionFlags.FENCE)
                                : CompletionFlags.SUPPRESS);
                unbind.setImplied();
                describeUnbind(unbind);
            }
            key = DeviceWindow.keyAfter(
                    DeviceWindow.indexOf(key) == DeviceWindow.indexOf(window.key()) ? key : window.key());
            Registration memory = region.registrationAt(offset);
            address = memory.remoteAddress() + (region.address() + offset - memory.address());
            length = size;
            granted = privileges;
            bind.setRemote(address, key, 0);
            bind.binding().set(window, memory, size, privileges);
            if (connected) {
                current.hold(bind, region);
                current.region = region;
                current.requests = requests;
                current.bound = true;
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Fills in an unbind that is about to be posted. */
    void unbind(PostingQueue requests, WorkRequest unbind) {
        assert requests.lock.isHeldByCurrentThread();
        lock.lock();
        try {
            requireUsableThrough(requests);
            describeUnbind(unbind);
            length = 0;
        } finally {
            lock.unlock();
        }
    }

    void invalidated(int revokedKey) {
        lock.lock();
        current.bound &= revokedKey != key;
        lock.unlock();
    }

    void revokeIfOn(DatLmr region) {
        assert holdsControlLock();
        PostingQueue requests = queueBoundTo(region);
        if (requests != null) {
            // A rebind to another region may have finished unseen.
            requests.outstanding();
            if (queueBoundTo(region) != null) {
                region.retainUntil(revoke());
            }
        }
    }

    void revokeIfThrough(PostingQueue requests) {
        assert holdsControlLock();
        if (lock.call(() -> current.requests == requests && current.isInUse())) {
            retainUntil(revoke());
        }
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        // A bind that began before the close is posted by the time that it releases its queue lock, and the device
        // waits for that lock before it frees the window.
        retainUntil(revoke());
    }

    /** Returns a future that completes when no peer can use the key. */
    private CompletableFuture<Void> revoke() {
        assert holdsControlLock();
        DeviceWindow window = current.window;
        lock.run(() -> current = new Generation());
        if (window == null) {
            return Futures.done();
        }
        windows.remove(window, this);
        window.close();
        return window.closed();
    }

    private DatRmr adopt(DeviceWindow window) {
        assert holdsControlLock();
        if (current.window == null) {
            windows.add(window, this);
            lock.run(() -> current.window = window);
        } else {
            discard(zone, window);
        }
        return this;
    }

    private static void discard(ZoneContext zone, DeviceWindow unused) {
        synchronized (zone.resource().controlLock()) {
            unused.close();
        }
    }

    private @Nullable PostingQueue queueBoundTo(DatLmr region) {
        lock.lock();
        try {
            return (current.bound && current.region == region) || current.pendingRegions.contains(region)
                    ? current.requests
                    : null;
        } finally {
            lock.unlock();
        }
    }

    private void describeUnbind(WorkRequest unbind) {
        assert lock.isHeldByCurrentThread();
        unbind.setRemote(0, key, 0);
        unbind.binding().set(current.bound ? current.window : null);
        if (current.bound) {
            current.hold(unbind, Objects.requireNonNull(current.region));
            current.bound = false;
        }
    }

    private void requireUsableThrough(PostingQueue requests) {
        assert lock.isHeldByCurrentThread();
        requireOpen();
        PostingQueue holder = current.requests;
        if (holder != null && holder != requests && current.isInUse()) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    this + " is bound through " + holder.endpoint
                            + "; post an unbind on that endpoint, and take the unbind's completion first");
        }
    }

    private <T> T query(Supplier<T> question) {
        requireOpen();
        return lock.call(question);
    }
}
