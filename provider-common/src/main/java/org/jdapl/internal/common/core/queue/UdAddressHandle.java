package org.jdapl.internal.common.core.queue;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.core.DatPz;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.WorkRequest;

/** An address handle. Its route is freed when it is closed and the last send that uses it has finished. */
public final class UdAddressHandle extends Resource implements AddressHandle, WorkRequest.ResourceRef {
    final DatPz zone;
    public final QueuePairAddress target;

    private final CompletableFuture<DeviceAddressHandle> resolution;

    /** Completes with the search, or with the closing of this handle, after which a search may never end. */
    private final CompletableFuture<DeviceAddressHandle> resolved;

    /** The unfinished sends, and one more until it is closed. */
    private final AtomicInteger references = new AtomicInteger(1);

    /** With the control lock: starts to look for the route. */
    public UdAddressHandle(DatPz zone, QueuePairAddress target) {
        super(Kind.ADDRESS_HANDLE, zone.control);
        this.zone = zone;
        this.target = target;
        resolution = zone.domain.resolveAddressHandle(target.port(), target.number());
        resolved = resolution.copy();
        dependOn(zone);
    }

    @Override
    public ProtectionZone zone() {
        return zone;
    }

    @Override
    public IaAddress address() {
        return target.toDatagramAddress();
    }

    /** Without the control lock: waits for the route, and closes this handle if there is none. */
    public void awaitResolved() {
        try {
            resolved.join();
        } catch (CompletionException e) {
            closeNow();
            throw failureIn(e);
        }
    }

    /** Runs one of two tasks, with the control lock, once the search has ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // The second task hears of a failure.
    public void whenResolved(Runnable success, Consumer<DatException> failure) {
        resolved.whenComplete((route, error) ->
                zone.adapter.scheduler.execute(error == null ? success : () -> failure.accept(failureIn(error))));
    }

    /** With the queue lock: makes this the target of a datagram, until that has finished. */
    void setAsDestination(WorkRequest datagram) {
        requireOpen();
        int held;
        do {
            held = references.get();
            if (held == 0) {
                throw closedFailure();
            }
        } while (!references.compareAndSet(held, held + 1));
        datagram.setAddressHandle(resolved.join());
        datagram.setResourceRef(this);
    }

    @Override
    public void release(boolean succeeded) {
        if (references.decrementAndGet() == 0) {
            zone.adapter.scheduler.execute(this::closeDeviceHandle);
        }
    }

    @Override
    public void release() {
        resolved.completeExceptionally(closedFailure());
        zone.lingeringHandles.add(this);
        if (references.decrementAndGet() == 0) {
            closeDeviceHandle();
        }
    }

    /** With the control lock. May be repeated. */
    @SuppressWarnings("FutureReturnValueIgnored") // A route that was never found needs no closing.
    public void closeDeviceHandle() {
        if (zone.lingeringHandles.remove(this)) {
            resolution.thenAccept(DeviceAddressHandle::close);
        }
    }

    private DatException failureIn(Throwable error) {
        Throwable cause =
                error instanceof CompletionException ? Objects.requireNonNullElse(error.getCause(), error) : error;
        return cause instanceof DatException known
                ? known
                : new DatException(
                        ReturnType.INTERNAL_ERROR, "cannot find a path to " + address() + ": " + cause, cause);
    }
}
