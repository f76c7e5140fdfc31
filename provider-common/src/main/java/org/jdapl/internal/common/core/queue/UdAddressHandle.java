package org.jdapl.internal.common.core.queue;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.core.event.DatagramPeer;
import org.jdapl.internal.common.core.memory.ZoneContext;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;

/**
 * An address handle. The device's handle is freed when this one is closed and the last send that uses it has finished.
 */
public final class UdAddressHandle extends DatagramPeer implements WorkRequest.ResourceRef {
    private final ZoneContext zone;
    private final AddressHandleRegistry registry;
    private final Scheduler scheduler;

    private final CompletableFuture<DeviceAddressHandle> resolution;

    /** Completes with the resolution or with the close of this handle, after which the resolution may never end. */
    private final CompletableFuture<DeviceAddressHandle> resolved;

    /** One reference for each unfinished send, and one more until the handle is closed. */
    private final AtomicInteger references = new AtomicInteger(1);

    UdAddressHandle(ZoneContext zone, AddressHandleRegistry registry, QueuePairAddress target) {
        super(zone.resource(), target);
        this.zone = zone;
        this.registry = registry;
        scheduler = zone.adapter().scheduler();
        resolution = zone.domain().resolveAddressHandle(target.port(), target.number());
        resolved = resolution.copy();
        dependOn(zone.resource());
    }

    @Override
    public ProtectionZone zone() {
        return zone.protectionZone();
    }

    ZoneContext zoneContext() {
        return zone;
    }

    /** Waits until the path is resolved. If there is no path, it closes this handle and throws. */
    public void awaitResolved() {
        try (Rollback rollback = new Rollback()) {
            rollback.add(this::closeNow);
            await(
                    resolved.exceptionally(error -> {
                        throw failureIn(error);
                    }),
                    List.of(this));
            rollback.commit();
        }
    }

    /** Runs one of two tasks on the control thread once the resolution has ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // The second task gets a failure.
    public void whenResolved(Runnable success, Consumer<DatException> failure) {
        resolved.whenComplete((deviceHandle, error) ->
                scheduler.execute(error == null ? success : () -> failure.accept(failureIn(error))));
    }

    /** Addresses a datagram with this handle, and holds a reference until that send has finished. */
    void setAsDestination(WorkRequest datagram) {
        requireOpen();
        int held;
        do {
            held = references.get();
            if (held == 0) {
                throw closedFailure();
            }
        } while (!references.compareAndSet(held, held + 1));
        // The application gets a handle only after it has been resolved.
        datagram.setAddressHandle(Objects.requireNonNull(resolved.getNow(null)));
        datagram.setResourceRef(this);
    }

    @Override
    public void release(boolean succeeded) {
        if (references.decrementAndGet() == 0) {
            scheduler.execute(this::closeDeviceHandle);
        }
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        resolved.completeExceptionally(closedFailure());
        registry.addLingering(this);
        if (references.decrementAndGet() == 0) {
            closeDeviceHandle();
        }
    }

    /** Frees the device's handle. A second call does nothing. */
    @SuppressWarnings("FutureReturnValueIgnored") // A handle that was never resolved needs no closing.
    void closeDeviceHandle() {
        assert holdsControlLock();
        if (registry.removeLingering(this)) {
            resolution.thenAccept(DeviceAddressHandle::close);
        }
    }

    private DatException failureIn(Throwable error) {
        Throwable cause = Futures.causeOf(error);
        return cause instanceof DatException known
                ? known
                : new DatException(
                        ReturnType.INTERNAL_ERROR, "cannot find a path to " + address() + ": " + cause, cause);
    }
}
