package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.Privilege;

/**
 * The cost of the software alone: one thread posts a send, takes its receive's event, and posts the next receive. It takes
 * the number of turns, and then any of these tests:
 *
 * <ul>
 *   <li>{@code alone}
 *   <li>{@code endpoints}: just after 5,000 other connections have each carried a message, beside an adapter with no others
 *   <li>{@code dispatchers}: through a notification object with 8,000 idle dispatchers, beside one with 10
 * </ul>
 */
public final class OneThread implements AutoCloseable {
    private static final int MESSAGES = 20_000;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** A turn after the other connections have spoken takes this many, so that it lasts some tenths of a second. */
    private static final int ROUNDS_AFTER_OTHERS = 200;

    private final LoopbackAdapter loopback = new LoopbackAdapter(LoopbackAdapter.SCIF0);
    private final LocalMemoryRegion memory = loopback.zone.allocate(Long.BYTES, Privilege.LOCAL_WRITE);
    private final EventHandler repost = event -> event.endpoint().postReceive(memory, 0, Long.BYTES, 0);
    private final Endpoint busy = connect();

    private OneThread() throws InterruptedException {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        int turns = Integer.parseInt(arguments[0]);
        for (String test : List.of(arguments).subList(1, arguments.length)) {
            try (OneThread ours = new OneThread();
                    OneThread plain = new OneThread()) {
                switch (test) {
                    case "alone" -> Alternation.print(test, turns, () -> ours.poll(1), () -> 0);
                    case "endpoints" -> {
                        List<Endpoint> others = ours.connect(5000);
                        Alternation.print(
                                test,
                                1 + turns / 100,
                                () -> ours.pollAfter(others),
                                () -> plain.poll(ROUNDS_AFTER_OTHERS));
                    }
                    case "dispatchers" -> {
                        NotificationObject many = ours.attach(8000);
                        NotificationObject few = plain.attach(10);
                        Alternation.print(test, turns / 5, () -> ours.await(many), () -> plain.await(few));
                    }
                    default -> throw new IllegalArgumentException("there is no test " + test);
                }
            }
        }
    }

    @Override
    public void close() {
        loopback.close();
    }

    private Endpoint connect() throws InterruptedException {
        LoopbackAdapter.Connection connection = loopback.connect();
        connection.server().postReceive(memory, 0, Long.BYTES, 0);
        return connection.client();
    }

    private List<Endpoint> connect(int count) throws InterruptedException {
        List<Endpoint> clients = new ArrayList<>();
        while (clients.size() < count) {
            clients.add(connect());
        }
        return clients;
    }

    private NotificationObject attach(int idleDispatchers) {
        NotificationObject notifier = loopback.events.adapter().createNotificationObject();
        notifier.attach(loopback.events);
        for (int i = 0; i < idleDispatchers; i++) {
            notifier.attach(loopback.events.adapter().createEventDispatcher(1));
        }
        return notifier;
    }

    private double pollAfter(List<Endpoint> others) {
        others.forEach(this::exchange);
        return poll(ROUNDS_AFTER_OTHERS);
    }

    private double poll(int rounds) {
        long start = System.nanoTime();
        for (int round = 0; round < rounds; round++) {
            exchangeMany();
        }
        return (double) (System.nanoTime() - start) / rounds / MESSAGES;
    }

    private void exchangeMany() {
        for (int i = 0; i < MESSAGES; i++) {
            exchange(busy);
        }
    }

    private void exchange(Endpoint client) {
        client.postSend(memory, 0, Long.BYTES, 0, CompletionFlags.SUPPRESS);
        while (loopback.events.poll(repost, 1) == 0) {
            Thread.onSpinWait();
        }
    }

    private double await(NotificationObject notifier) throws InterruptedException {
        long start = System.nanoTime();
        for (int i = 0; i < MESSAGES; i++) {
            busy.postSend(memory, 0, Long.BYTES, 0, CompletionFlags.SUPPRESS);
            EventDispatcher ready = notifier.await(TIMEOUT).orElseThrow();
            ready.poll(repost, 1);
        }
        return (double) (System.nanoTime() - start) / MESSAGES;
    }
}
