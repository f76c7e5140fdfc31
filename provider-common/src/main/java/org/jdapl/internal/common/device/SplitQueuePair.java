package org.jdapl.internal.common.device;

/**
 * Two reliable queue pairs that act as one: the first receives and serves the peer's RDMA, and the second transmits. Each is
 * connected by itself, to the opposite one of the peer's.
 */
public record SplitQueuePair(QueuePair receiver, QueuePair transmitter) implements QueuePair {
    /** Takes the requests from a queue pair that has never been connected, and gives them to a new one of a domain. */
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
    public void connect(ConnectParams terms) {
        (terms.duty() == Duty.RECEIVE ? receiver : transmitter).connect(terms);
    }

    @Override
    public void submitRequests() {
        transmitter.submitRequests();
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
    public void restart() {
        throw new IllegalStateException("only a datagram queue pair can be restarted");
    }

    @Override
    public void close() {
        transmitter.close();
        receiver.close();
    }
}
