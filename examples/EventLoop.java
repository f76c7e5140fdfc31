package examples;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.NotificationObject;
import org.jdapl.registry.Dat;

/** Waits for DAT's events in a selector of NIO, which could hold the program's sockets too. */
public class EventLoop {
    private static final int EVENTS = 3;

    public static void main(String[] args) throws IOException {
        try (InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m");
                Selector selector = Selector.open()) {
            EventDispatcher events = adapter.createEventDispatcher(16);
            NotificationObject notifier = adapter.createNotificationObject();
            notifier.attach(events);
            notifier.channel().register(selector, SelectionKey.OP_READ);

            // A software event wakes the loop as a completion or a connection request would.
            new Thread(() -> postEvents(events)).start();

            for (int taken = 0; taken < EVENTS; ) {
                notifier.arm();
                selector.select();
                selector.selectedKeys().clear();
                taken += events.poll(event -> System.out.println(event.type() + " " + event.cookie()), 16);
            }
        }
    }

    private static void postEvents(EventDispatcher events) {
        for (int cookie = 1; cookie <= EVENTS; cookie++) {
            events.postSoftwareEvent(cookie);
        }
    }
}
