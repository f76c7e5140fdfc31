package org.jdapl.internal.proxy.client.queue;

import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.QueuePair;

/** With MSS: a queue pair in this process, and the port by which peers find it. */
public record LocalQueuePair(QueuePair pair, Device device) implements QueuePair {
    public QueuePairAddress address() {
        return new QueuePairAddress(device.address(), number());
    }

    @Override
    public int number() {
        return pair.number();
    }

    @Override
    public void connect(ConnectParams terms) {
        pair.connect(terms);
    }

    @Override
    public void submitRequests() {
        pair.submitRequests();
    }

    @Override
    public void submitReceives() {
        pair.submitReceives();
    }

    @Override
    public void reportAllRequests() {
        pair.reportAllRequests();
    }

    @Override
    public void stop() {
        pair.stop();
    }

    @Override
    public void restart() {
        pair.restart();
    }

    @Override
    public void close() {
        pair.close();
    }
}
