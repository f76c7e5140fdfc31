package org.jdapl.internal.common.core.queue;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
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
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.DatPz;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.memory.DatLmr;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jspecify.annotations.Nullable;

/**
 * A memory window. It counts as bound from the posting of a bind to that of an unbind. Where no request can revoke its
 * key, it swaps the device's window for a new one. Its lock may be taken with a queue lock.
 */
public final class DatRmr extends Resource implements MemoryWindow {
    private static final Privilege[] REMOTE = {Privilege.REMOTE_READ, Privilege.REMOTE_WRITE, Privilege.REMOTE_ATOMIC};

    final DatPz zone;

    private final QueueLock lock = new QueueLock();
    private Keys keys;

    // The latest bind, with a length of 0 after an unbind
    private long address;
    private long length;
    private int key;
    private int granted;

    /** One window of the device, and what that is or may yet be bound to. */
    private final class Keys implements WorkRequest.ResourceRef {
        final DeviceWindow window = zone.domain.createWindow();
        /** The region of each unfinished bind and unbind, in their order. */
        final ArrayDeque<DatLmr> changing = new ArrayDeque<>();

        @Nullable
        DatLmr region;

        @Nullable
        PostingQueue requests;

        boolean bound;

        boolean isInUse() {
            return bound || !changing.isEmpty();
        }

        void hold(WorkRequest request, DatLmr subject) {
            changing.add(subject);
            request.setResourceRef(this);
        }

        /** After a failure no one knows what it is bound to, so it stays in use until the connection's end revokes it. */
        @Override
        public void release(boolean succeeded) {
            lock.lock();
            if (succeeded) {
                changing.remove();
            }
            lock.unlock();
        }
    }

    /** With the control lock. */
    public DatRmr(DatPz zone) {
        super(Kind.MEMORY_WINDOW, zone.control);
        this.zone = zone;
        keys = new Keys();
        key = keys.window.key();
        zone.windows.add(keys.window, this);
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
        return zone;
    }

    @Override
    public Optional<LocalMemoryRegion> region() {
        return query(() -> Optional.ofNullable(keys.bound ? keys.region : null));
    }

    @Override
    public Set<Privilege> privileges() {
        int bits = query(() -> keys.bound ? granted : 0);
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

    boolean isBoundThrough(PostingQueue requests) {
        lock.lock();
        try {
            return keys.bound && keys.requests == requests;
        } finally {
            lock.unlock();
        }
    }

    /**
     * With the queue's lock: fills in a bind that is about to be posted.
     *
     * @param connected false if the bind will only be flushed
     * @param unbind a slot in front of it, if it was bound through this queue when the caller looked
     */
    void bind(
            PostingQueue requests,
            boolean connected,
            @Nullable WorkRequest unbind,
            WorkRequest bind,
            DatLmr region,
            long offset,
            long size,
            int privileges) {
        lock.lock();
        try {
            requireUsableThrough(requests);
            // With this lock, so that closing the region either is seen here or sees this bind.
            region.requireOpen();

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
                    DeviceWindow.indexOf(key) == DeviceWindow.indexOf(keys.window.key()) ? key : keys.window.key());
            Registration memory = region.registrationAt(offset);
            address = memory.remoteAddress() + (region.address + offset - memory.address());
            length = size;
            granted = privileges;
            bind.setRemote(address, key, 0);
            bind.binding().set(keys.window, memory, size, privileges);
            if (connected) {
                keys.hold(bind, region);
                keys.region = region;
                keys.requests = requests;
                keys.bound = true;
            }
        } finally {
            lock.unlock();
        }
    }

    /** With the queue's lock: fills in an unbind that is about to be posted. */
    void unbind(PostingQueue requests, WorkRequest unbind) {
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
        keys.bound &= revokedKey != key;
        lock.unlock();
    }

    /** With the control lock, like the two that follow. */
    void revokeIfOn(DatLmr region) {
        PostingQueue requests = queueBoundTo(region);
        if (requests != null) {
            // A rebind to another region may have finished unseen.
            requests.outstanding();
            if (queueBoundTo(region) != null) {
                revoke();
            }
        }
    }

    void revokeIfThrough(PostingQueue requests) {
        if (locked(() -> keys.requests == requests && keys.isInUse())) {
            revoke();
        }
    }

    @Override
    public void release() {
        // A bind that began before the close has been posted once its queue's lock is free, which the device waits for.
        lock.awaitCurrentHolder();
        zone.windows.remove(keys.window);
        keys.window.close();
    }

    private void revoke() {
        Keys old = keys;
        Keys fresh;
        try {
            fresh = new Keys();
        } catch (DatException e) {
            zone.adapter.log.warn(this + " is closed, since its key could not be renewed: " + e.getMessage());
            closeNow();
            return;
        }
        zone.windows.add(fresh.window, this);
        lock.run(() -> keys = fresh);
        zone.windows.remove(old.window);
        old.window.close();
    }

    private @Nullable PostingQueue queueBoundTo(DatLmr region) {
        lock.lock();
        try {
            return (keys.bound && keys.region == region) || keys.changing.contains(region) ? keys.requests : null;
        } finally {
            lock.unlock();
        }
    }

    private void describeUnbind(WorkRequest unbind) {
        unbind.setRemote(0, key, 0);
        unbind.binding().set(keys.bound ? keys.window : null);
        if (keys.bound) {
            keys.hold(unbind, Objects.requireNonNull(keys.region));
            keys.bound = false;
        }
    }

    private void requireUsableThrough(PostingQueue requests) {
        requireOpen();
        PostingQueue holder = keys.requests;
        if (holder != null && holder != requests && keys.isInUse()) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    this + " is bound through " + holder.endpoint + "; unbind it there, and take that completion");
        }
    }

    private <T> T query(Supplier<T> question) {
        requireOpen();
        return locked(question);
    }

    private <T> T locked(Supplier<T> question) {
        lock.lock();
        try {
            return question.get();
        } finally {
            lock.unlock();
        }
    }
}
