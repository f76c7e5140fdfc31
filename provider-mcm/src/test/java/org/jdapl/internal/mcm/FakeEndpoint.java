package org.jdapl.internal.mcm;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.device.QueuePair;

/** Records what a CM tells an endpoint. */
final class FakeEndpoint implements CmEndpoint {
    final int number;
    final List<EventType> events = new ArrayList<>();
    ServiceType type = ServiceType.RELIABLE;
    int readsIn = 4;
    int readsOut = 4;
    boolean connectable = true;
    Consumer<Runnable> whenConnected = Runnable::run;
    Runnable onEvent = () -> {};
    CmConnection connection;
    QueuePair.ConnectParams params;
    QueuePair.ConnectParams receivingParams;
    boolean split;
    byte[] data;
    String reason;

    FakeEndpoint(int number) {
        this.number = number;
    }

    @Override
    public QueuePair queuePair() {
        return (QueuePair) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {QueuePair.class}, (proxy, method, arguments) -> {
                    if (!method.getName().equals("number")) {
                        throw new AssertionError("a CM called QueuePair." + method.getName());
                    }
                    return number;
                });
    }

    @Override
    public int transmitter() {
        return split ? number + 1000 : number;
    }

    @Override
    public void split() {
        split = true;
    }

    @Override
    public ServiceType serviceType() {
        return type;
    }

    @Override
    public int rdmaReadsIn() {
        return readsIn;
    }

    @Override
    public int rdmaReadsOut() {
        return readsOut;
    }

    @Override
    public void connectQueuePair(QueuePair.ConnectParams agreed) {
        if (agreed.duty() == QueuePair.Duty.RECEIVE) {
            receivingParams = agreed;
            return;
        }
        if (params != null) {
            throw new AssertionError("connected twice");
        }
        if (!connectable) {
            throw new DatException(ReturnType.INSUFFICIENT_RESOURCES, "out of descriptors");
        }
        params = agreed;
    }

    @Override
    public void whenConnected(Runnable task) {
        whenConnected.accept(task);
    }

    @Override
    public void established(byte[] privateData) {
        data = privateData;
        events.add(EventType.ESTABLISHED);
        onEvent.run();
    }

    @Override
    public void ended(EventType type, byte[] privateData, String why) {
        if (type == EventType.PEER_REJECTED) {
            data = privateData;
        }
        reason = why;
        events.add(type);
        onEvent.run();
    }
}
