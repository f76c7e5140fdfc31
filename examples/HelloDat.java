package examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;

import java.time.Duration;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.registry.Dat;

/** Sends one message with DAT itself. Both ends are in one process here; the calls are the same in two. */
public class HelloDat {
    public static void main(String[] args) throws InterruptedException {
        Duration timeout = Duration.ofSeconds(10);
        try (InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m")) {
            ProtectionZone zone = adapter.createProtectionZone();

            // The server listens, with a receive ready.
            EventDispatcher serverEvents = adapter.createEventDispatcher(16);
            Endpoint server = zone.createEndpoint(serverEvents);
            LocalMemoryRegion inbox = zone.allocate(4096, LOCAL_WRITE);
            server.postReceive(inbox, 0, inbox.length(), /* cookie= */ 1);
            adapter.createPublicServicePoint(45248, serverEvents);

            // The client connects, and the server accepts.
            EventDispatcher clientEvents = adapter.createEventDispatcher(16);
            Endpoint client = zone.createEndpoint(clientEvents);
            client.connect(adapter.address(), 45248, timeout);
            serverEvents.await(timeout).orElseThrow().request().accept(server);
            System.out.println(serverEvents.await(timeout).orElseThrow().type()); // ESTABLISHED
            System.out.println(clientEvents.await(timeout).orElseThrow().type()); // ESTABLISHED

            // The client sends, and the server's receive completes.
            byte[] message = "Hello over RDMA".getBytes(UTF_8);
            LocalMemoryRegion outbox = zone.allocate(message.length);
            outbox.put(0, message);
            client.postSend(outbox, 0, message.length, /* cookie= */ 2);
            Event received = serverEvents.await(timeout).orElseThrow();
            System.out.println(UTF_8.decode(inbox.view(0, (int) received.length())));
        }
    }
}
