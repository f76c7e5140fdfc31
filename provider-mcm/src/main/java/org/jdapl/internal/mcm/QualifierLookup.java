package org.jdapl.internal.mcm;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.jspecify.annotations.Nullable;

/**
 * A connection attempt whose address does not name an adapter of this CM. For an IP address of this host, it asks the
 * qualifier directory for the adapter that listens.
 */
final class QualifierLookup implements CmConnection {
    private final Scheduler scheduler;
    private final CmEndpoint owner;
    private final CmCodec codec;
    private final long qualifier;
    private final IaAddress address;
    private final String peerName;
    private final Function<IaAddress, CmConnection> connector;
    private @Nullable CmConnection attempt;
    private CompletableFuture<Optional<IaAddress>> answer = CompletableFuture.completedFuture(Optional.empty());
    private boolean abandoned;

    /**
     * Prepares an attempt.
     *
     * @param connector sends the REQ to the adapter that was found
     */
    QualifierLookup(
            Scheduler scheduler,
            CmEndpoint owner,
            CmCodec codec,
            IaAddress address,
            long qualifier,
            Function<IaAddress, CmConnection> connector) {
        this.scheduler = scheduler;
        this.owner = owner;
        this.codec = codec;
        this.address = address;
        this.qualifier = qualifier;
        peerName = Reasons.peer(address, qualifier);
        this.connector = connector;
    }

    /** Asks the directory, and continues in a task of the scheduler. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles a failure.
    void start(QualifierDirectory directory, int port) {
        answer = directory.lookUp(port);
        answer.whenComplete((holder, error) -> later(() -> {
            if (error != null) {
                end(
                        EventType.UNREACHABLE,
                        peerName + " cannot be reached: "
                                + Futures.failureIn(error).getMessage());
            } else {
                holder.ifPresentOrElse(this::connect, () -> reportNoHolder(directory));
            }
        }));
    }

    /** Ends the attempt in a task of the scheduler, because its address is that of another CM's adapter. */
    void rejectAddress() {
        later(() -> end(
                EventType.NON_PEER_REJECTED,
                peerName + " is not an address of the " + codec.name() + " provider, but has the form of the "
                        + Reasons.managerOf(address) + " provider's" + Reasons.SAME_MANAGER));
    }

    private void later(Runnable step) {
        scheduler.execute(() -> {
            if (!abandoned) {
                step.run();
            }
        });
    }

    private void reportNoHolder(QualifierDirectory directory) {
        String reason = "nothing listens at " + peerName + " " + directory.describe();
        int tcpPort = LocalAddresses.scmPortOf(qualifier);
        if (LocalAddresses.isTcpPortTaken(tcpPort)) {
            reason += " with the " + codec.name() + " provider, but the qualifier's TCP port for the SCM provider, "
                    + tcpPort + ", is in use; if the listener uses SCM,"
                    + " note that both sides need the same connection manager";
        }
        end(EventType.NON_PEER_REJECTED, reason);
    }

    private void connect(IaAddress holder) {
        if (codec.isForeign(holder)) {
            end(EventType.NON_PEER_REJECTED, Reasons.otherManager(peerName, holder, codec.name()));
            return;
        }
        try {
            attempt = connector.apply(holder);
        } catch (DatException e) {
            end(EventType.UNREACHABLE, "this side could not send a request to " + peerName + ": " + e.getMessage());
        }
    }

    private void end(EventType type, String reason) {
        owner.ended(type, UdCmMessage.NO_DATA, reason);
    }

    @Override
    public String waitingFor() {
        if (attempt != null) {
            return attempt.waitingFor();
        }
        return answer.isDone()
                ? ""
                : "a process holds the qualifier, but has not replied with its adapter's address, so it may be stopped";
    }

    @Override
    public void disconnect() {
        assert scheduler.holdsControlLock();
        Objects.requireNonNull(attempt).disconnect();
    }

    @Override
    public void abandon() {
        assert scheduler.holdsControlLock();
        abandoned = true;
        answer.cancel(false);
        if (attempt != null) {
            attempt.abandon();
        }
    }
}
