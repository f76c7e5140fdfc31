package org.jdapl.internal.common.core;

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
import org.jdapl.internal.common.device.Route;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.common.handshake.QueuePairAddress;

/** An address handle. Its route is freed when it is closed and the last send that uses it has finished. */
final class PeerHandle extends Resource implements AddressHandle, WorkRequest.Hold {
    final Zone zone;
    final QueuePairAddress target;

    private final CompletableFuture<Route> search;

    /** Completes with the search, or with the closing of this handle, after which a search may never end. */
    private final CompletableFuture<Route> found;

    /** The unfinished sends, and one more until it is closed. */
    private final AtomicInteger holds = new AtomicInteger(1);

    /** With the control lock: starts to look for the route. */
    PeerHandle(Zone zone, QueuePairAddress target) {
        super(Kind.ADDRESS_HANDLE, zone.control);
        this.zone = zone;
        this.target = target;
        search = zone.domain.findRoute(target.port(), target.number());
        found = search.copy();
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
    void awaitRoute() {
        try {
            found.join();
        } catch (CompletionException e) {
            closeNow();
            throw failureIn(e);
        }
    }

    /** Runs one of two tasks, with the control lock, once the search has ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // The second task hears of a failure.
    void whenFound(Runnable success, Consumer<DatException> failure) {
        found.whenComplete((route, error) ->
                zone.adapter.scheduler.execute(error == null ? success : () -> failure.accept(failureIn(error))));
    }

    /** With the queue lock: makes this the target of a datagram, until that has finished. */
    void lead(WorkRequest datagram) {
        requireOpen();
        int held;
        do {
            held = holds.get();
            if (held == 0) {
                throw closedFailure();
            }
        } while (!holds.compareAndSet(held, held + 1));
        datagram.setRoute(found.join());
        datagram.setHold(this);
    }

    @Override
    public void letGo(boolean succeeded) {
        if (holds.decrementAndGet() == 0) {
            zone.adapter.scheduler.execute(this::freeRoute);
        }
    }

    @Override
    void release() {
        found.completeExceptionally(closedFailure());
        zone.lingeringHandles.add(this);
        if (holds.decrementAndGet() == 0) {
            freeRoute();
        }
    }

    /** With the control lock. May be repeated. */
    @SuppressWarnings("FutureReturnValueIgnored") // A route that was never found needs no closing.
    void freeRoute() {
        if (zone.lingeringHandles.remove(this)) {
            search.thenAccept(Route::close);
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
