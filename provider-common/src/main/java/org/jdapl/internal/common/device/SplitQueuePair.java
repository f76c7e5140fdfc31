package org.jdapl.internal.common.device;

import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.common.device.work.Registration;

/**
 * Two RC queue pairs that act as one. The first receives and serves the peer's RDMA, and the second transmits. Each is
 * connected separately, to the peer's queue pair of the opposite direction.
 */
public record SplitQueuePair(QueuePair receiver, QueuePair transmitter) implements QueuePair {
    /**
     * Splits a queue pair that has never been connected, by giving its request queue to a new queue pair in the domain.
     */
    public static SplitQueuePair of(QueuePair receiver, QueuePairSpec spec, ProtectionDomain domain) {
        return new SplitQueuePair(receiver, domain.createQueuePair(spec.withoutReceives()));
    }

    @Override
    public int number() {
        return receiver.number();
    }

    @Override
    public int transmitterNumber() {
        return transmitter.number();
    }

    @Override
    public void connect(ConnectParams params) {
        (params.duty() == Duty.RECEIVE ? receiver : transmitter).connect(params);
    }

    @Override
    public void submitRequests() {
        transmitter.submitRequests();
    }

    @Override
    public boolean trySend(Registration memory, long address, int length, boolean suppressed) {
        return transmitter.trySend(memory, address, length, suppressed);
    }

    @Override
    public void submitReceives() {
        receiver.submitReceives();
    }

    @Override
    public void reportAllRequests() {
        transmitter.reportAllRequests();
    }

    @Override
    public void stop() {
        receiver.stop();
        transmitter.stop();
    }

    @Override
    public CompletableFuture<Void> connected() {
        return CompletableFuture.allOf(receiver.connected(), transmitter.connected());
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return CompletableFuture.allOf(receiver.stopped(), transmitter.stopped());
    }

    @Override
    public boolean waitsForPeersReceive() {
        return transmitter.waitsForPeersReceive();
    }

    @Override
    public void restart() {
        throw new IllegalStateException("only a datagram queue pair can be restarted");
    }

    @Override
    public void close() {
        transmitter.close();
        receiver.close();
    }
}
