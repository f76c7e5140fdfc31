package org.jdapl.internal.scm;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.device.QueuePair;

/** An endpoint that records its events. Its queue pair has the number 0x12. */
final class RecordingEndpoint implements CmEndpoint {
    final List<EventType> events = new ArrayList<>();
    Consumer<QueuePair.ConnectParams> onConnect = agreed -> {};
    Consumer<Runnable> whenConnected = Runnable::run;
    Runnable onEnd = () -> {};
    QueuePair.ConnectParams params;
    byte[] data;
    String reason;

    /** Returns an object that answers only the methods which are named. */
    static <T> T stub(Class<T> type, Map<String, Supplier<?>> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (self, method, arguments) -> Objects.requireNonNull(answers.get(method.getName()), method.getName())
                        .get()));
    }

    @Override
    public QueuePair queuePair() {
        return stub(QueuePair.class, Map.of("number", () -> 0x12));
    }

    @Override
    public int rdmaReadsIn() {
        return 4;
    }

    @Override
    public int rdmaReadsOut() {
        return 8;
    }

    @Override
    public void connectQueuePair(QueuePair.ConnectParams agreed) {
        onConnect.accept(agreed);
        params = agreed;
    }

    @Override
    public void whenConnected(Runnable task) {
        whenConnected.accept(task);
    }

    @Override
    public void established(byte[] privateData) {
        events.add(EventType.ESTABLISHED);
        data = privateData;
    }

    @Override
    public void ended(EventType type, byte[] privateData, String why) {
        events.add(type);
        data = privateData;
        reason = why;
        onEnd.run();
    }
}
