package examples;

import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.registry.Dat;

/** {@code Credits ENTRY} streams numbers under flow control: no send ever finds its peer without a receive. */
public class Credits {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int MESSAGES = 10_000;
    private static final int WINDOW = 16;
    private static final int GRANT = WINDOW / 2;

    public static void main(String[] args) throws InterruptedException, ExecutionException {
        try (InterfaceAdapter adapter = Dat.open(args[0])) {
            ProtectionZone zone = adapter.createProtectionZone();
            Endpoint sender = createEndpoint(zone);
            Endpoint receiver = createEndpoint(zone);
            LocalMemoryRegion outbox = zone.allocate(WINDOW * Long.BYTES, LOCAL_WRITE);
            LocalMemoryRegion inbox = zone.allocate(WINDOW * Long.BYTES, LOCAL_WRITE);

            // Both sides post their receives before they connect. A grant has no bytes.
            for (int slot = 0; slot < WINDOW; slot++) {
                receiver.postReceive(inbox, (long) slot * Long.BYTES, Long.BYTES, /* cookie= */ slot);
            }
            for (int i = 0; i < WINDOW / GRANT; i++) {
                sender.postReceive(outbox, 0, 0, /* cookie= */ 0);
            }
            connect(adapter, sender, receiver);

            FutureTask<Long> sum = new FutureTask<>(() -> receive(receiver, inbox));
            new Thread(sum).start();
            send(sender, outbox);
            System.out.println("the sum of " + MESSAGES + " messages is " + sum.get());
        }
    }

    private static void send(Endpoint sender, LocalMemoryRegion outbox) throws InterruptedException {
        int credits = WINDOW;
        for (long number = 0; number < MESSAGES; number++) {
            if (credits == 0) {
                sender.options().receiveDispatcher().expect(COMPLETION, TIMEOUT);
                sender.postReceive(outbox, 0, 0, /* cookie= */ 0);
                credits += GRANT;
            }
            credits--;
            // The credit also shows that the message which last used this slot has arrived.
            long offset = number % WINDOW * Long.BYTES;
            outbox.putLong(offset, number);
            postSend(sender, outbox, offset, Long.BYTES);
        }
    }

    private static long receive(Endpoint receiver, LocalMemoryRegion inbox) throws InterruptedException {
        long sum = 0;
        for (int count = 1; count <= MESSAGES; count++) {
            Event message = receiver.options().receiveDispatcher().expect(COMPLETION, TIMEOUT);
            long offset = message.cookie() * Long.BYTES;
            sum += inbox.getLong(offset);
            receiver.postReceive(inbox, offset, Long.BYTES, message.cookie());
            if (count % GRANT == 0) {
                postSend(receiver, inbox, 0, 0);
            }
        }
        return sum;
    }

    private static void postSend(Endpoint endpoint, LocalMemoryRegion region, long offset, long length)
            throws InterruptedException {
        // A full request queue has room again once the event of its oldest request is taken.
        while (!endpoint.tryPostSend(region, offset, length, /* cookie= */ 0, CompletionFlags.DEFAULT)) {
            endpoint.options().requestDispatcher().expect(COMPLETION, TIMEOUT);
        }
    }

    private static Endpoint createEndpoint(ProtectionZone zone) {
        EventDispatcher events = zone.adapter().createEventDispatcher(16);
        return zone.createEndpoint(EndpointOptions.builder(events)
                .receiveDispatcher(zone.adapter().createEventDispatcher(16))
                .receiveDepth(WINDOW)
                .build());
    }

    private static void connect(InterfaceAdapter adapter, Endpoint client, Endpoint server)
            throws InterruptedException {
        EventDispatcher events = server.options().connectionDispatcher();
        long qualifier = adapter.createPublicServicePoint(events).qualifier();
        client.connect(adapter.address(), qualifier, TIMEOUT);
        events.expect(CONNECTION_REQUEST, TIMEOUT).request().accept(server);
        events.expect(ESTABLISHED, TIMEOUT);
        client.options().connectionDispatcher().expect(ESTABLISHED, TIMEOUT);
    }
}
