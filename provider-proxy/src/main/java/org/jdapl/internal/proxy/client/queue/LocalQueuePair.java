package org.jdapl.internal.proxy.client.queue;

import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.work.Registration;

/** In MSS mode, a QP in this process, with the device through whose port peers reach it. */
public record LocalQueuePair(QueuePair qp, Device device) implements QueuePair {
    public QueuePairAddress address() {
        return new QueuePairAddress(device.address(), number());
    }

    @Override
    public int number() {
        return qp.number();
    }

    @Override
    public void connect(ConnectParams params) {
        qp.connect(params);
    }

    @Override
    public CompletableFuture<Void> connected() {
        return qp.connected();
    }

    @Override
    public void submitRequests() {
        qp.submitRequests();
    }

    @Override
    public boolean trySend(Registration memory, long address, int length, boolean suppressed) {
        return qp.trySend(memory, address, length, suppressed);
    }

    @Override
    public void submitReceives() {
        qp.submitReceives();
    }

    @Override
    public boolean awaitBlockedSend() {
        return qp.awaitBlockedSend();
    }

    @Override
    public void awaitReceivesPosted() {
        qp.awaitReceivesPosted();
    }

    @Override
    public void reportAllRequests() {
        qp.reportAllRequests();
    }

    @Override
    public void stop() {
        qp.stop();
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return qp.stopped();
    }

    @Override
    public boolean waitsForPeersReceive() {
        return qp.waitsForPeersReceive();
    }

    @Override
    public void restart() {
        qp.restart();
    }

    @Override
    public void close() {
        qp.close();
    }
}
