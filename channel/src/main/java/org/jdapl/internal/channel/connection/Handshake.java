package org.jdapl.internal.channel.connection;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.internal.channel.endpoint.ChannelControl;
import org.jdapl.internal.channel.endpoint.ChannelEndpoint;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.endpoint.IwarpSender;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.channel.ring.RingRegion;
import org.jdapl.internal.common.device.PeerMemory;
import org.jspecify.annotations.Nullable;

/**
 * Takes a connection from DAT's {@code ESTABLISHED} to its first record. If both hellos offer it, each side probes the
 * other's region, waits until that is mapped, and says in a {@code READY} whether it is. The rings are mapped only if both
 * sides have succeeded, and staged otherwise. The steps run on the network's task thread, in the order of their events.
 */
final class Handshake {
    private static final long FIRST_LOOK_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    /** A region that takes longer than twice this to be mapped has met a shortage. */
    private static final long LAST_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final NetworkContext context;
    private final Connection connection;
    private final ChannelEndpoint endpoint;
    private final CompletableFuture<Connection> result = new CompletableFuture<>();
    private volatile @Nullable Future<?> timer;
    private volatile @Nullable Hello peers;

    private boolean established;
    private boolean decided;
    private @Nullable RingRegion mapped;
    private boolean readySent;
    private @Nullable Boolean peerHasMapped;

    Handshake(NetworkContext context, Connection connection, ChannelEndpoint endpoint) {
        this.context = context;
        this.connection = connection;
        this.endpoint = endpoint;
    }

    /** Completes with the connection, or with the exception for a {@link Failure} once the connection has been closed. */
    CompletableFuture<Connection> result() {
        return result;
    }

    /** Starts the timer. The listening side has the peer's hello already. */
    void begin(@Nullable Hello hello, long timeoutNanos) {
        peers = hello;
        timer = context.tasks()
                .schedule(
                        timeoutNanos,
                        () -> fail(Failure.refused("the peer has not completed the connection within the timeout")));
    }

    void established(byte[] privateData) {
        step(() -> {
            boolean active = peers == null;
            Hello hello = active ? Hello.decode(privateData) : peers;
            if (hello == null || !connection.matches(hello)) {
                fail(Failure.refused("the program at that address is not a compatible channel listener"));
                return;
            }
            peers = hello;
            established = true;
            endpoint.setPeersRegion(hello.region());
            IwarpSender iwarp = endpoint.iwarpSender();
            if (hello.maps() && endpoint.mapsPeerRegions()) {
                endpoint.probe();
            } else if (iwarp == null) {
                finish(null);
            } else if (active) {
                iwarp.greet();
                finish(null);
            }
        });
    }

    /** On iWARP, the passive side starts once it has heard from the active side. */
    void noticeArrived() {
        if (!result.isDone()) {
            step(() -> finish(null));
        }
    }

    void probeCompleted() {
        step(() -> tryMap(FIRST_LOOK_NANOS));
    }

    void controlSent() {
        step(() -> {
            readySent = true;
            finishIfAgreed();
        });
    }

    void peerReady(boolean hasMapped) {
        step(() -> {
            peerHasMapped = hasMapped;
            finishIfAgreed();
        });
    }

    /** A peer may write and close before this side has seen the end of its own {@code READY}, and loses nothing by that. */
    void ended(Failure failure) {
        step(() -> {
            readySent = true;
            if (failure.kind() != Failure.Kind.CLOSED_HERE) {
                finishIfAgreed();
            }
            fail(failure);
        });
    }

    private void tryMap(long delay) {
        PeerMemory memory = endpoint.mapPeersRegion();
        if (memory == null && delay < LAST_LOOK_NANOS) {
            context.tasks().runLater(delay, () -> step(() -> tryMap(2 * delay)));
            return;
        }
        if (memory != null) {
            connection.releaseAtClose(memory);
            RingRegion region = new RingRegion(memory.bytes());
            mapped = region.isAligned() ? region : null;
        }
        decided = true;
        endpoint.send(ChannelControl.of(ChannelControl.READY, mapped == null ? 0 : 1));
    }

    private void finishIfAgreed() {
        if (established && decided && readySent && peerHasMapped != null) {
            finish(peerHasMapped ? mapped : null);
        }
    }

    private void finish(@Nullable RingRegion peersRegion) {
        connection.startRings(Objects.requireNonNull(peers), peersRegion);
        cancelTimer();
        result.complete(connection);
    }

    private void fail(Failure failure) {
        if (!result.isDone()) {
            cancelTimer();
            try {
                connection.abort();
            } finally {
                result.completeExceptionally(context.exceptions()
                        .apply(
                                failure.kind() == Failure.Kind.CLOSED_HERE || failure.kind() == Failure.Kind.DECLINED
                                        ? failure
                                        : Failure.refused(failure.reason())));
            }
        }
    }

    private void cancelTimer() {
        Future<?> running = timer;
        if (running != null) {
            running.cancel(false);
        }
    }

    private void step(Runnable step) {
        if (result.isDone()) {
            return;
        }
        context.tasks().execute(() -> {
            try {
                if (!result.isDone()) {
                    step.run();
                }
            } catch (DatException e) {
                fail(connection.isClosed() ? Failure.CLOSED : Failure.refused(e.getMessage()));
            }
        });
    }
}
