package examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;

import java.time.Duration;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.registry.Dat;

/** A client reads and writes a server's memory by RDMA. Both are in one process here, with a zone each. */
public class ReadAndWrite {
    public static void main(String[] args) throws InterruptedException {
        Duration timeout = Duration.ofSeconds(10);
        try (InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m")) {
            // The server has memory that its peers may read and write.
            ProtectionZone serverZone = adapter.createProtectionZone();
            LocalMemoryRegion shared = serverZone.allocate(4096, LOCAL_WRITE, REMOTE_READ, REMOTE_WRITE);
            shared.put(0, "north".getBytes(UTF_8));
            EventDispatcher serverEvents = adapter.createEventDispatcher(16);
            long qualifier = adapter.createPublicServicePoint(serverEvents).qualifier();

            ProtectionZone clientZone = adapter.createProtectionZone();
            EventDispatcher clientEvents = adapter.createEventDispatcher(16);
            Endpoint client = clientZone.createEndpoint(clientEvents);
            client.connect(adapter.address(), qualifier, timeout);

            // The server sends the key with its accept, and the client unpacks it.
            Endpoint server = serverZone.createEndpoint(serverEvents);
            byte[] key = shared.remote().pack();
            serverEvents.expect(CONNECTION_REQUEST, timeout).request().accept(server, key);
            Event established = clientEvents.expect(ESTABLISHED, timeout);
            RemoteRegion remote = RemoteRegion.unpack(established.privateData());

            // The client reads 5 bytes from the server's offset 0.
            LocalMemoryRegion local = clientZone.allocate(4096, LOCAL_WRITE);
            client.postRdmaRead(local, 0, 5, remote, 0, /* cookie= */ 1);
            clientEvents.expect(COMPLETION, timeout);
            System.out.println("the client has read: " + UTF_8.decode(local.view(0, 5)));

            // The client writes 5 bytes to the server's offset 100.
            local.put(0, "south".getBytes(UTF_8));
            client.postRdmaWrite(local, 0, 5, remote, 100, /* cookie= */ 2);
            clientEvents.expect(COMPLETION, timeout);
            System.out.println("the server now has: " + UTF_8.decode(shared.view(100, 5)));

            // The server closes its region, so the next read fails and ends the connection.
            shared.close();
            client.postRdmaRead(local, 0, 5, remote, 0, /* cookie= */ 3);
            System.out.println(clientEvents.await(timeout).orElseThrow().status());
            System.out.println(clientEvents.await(timeout).orElseThrow().type());
        }
    }
}
