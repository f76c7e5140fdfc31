package examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.Messenger;
import org.jdapl.registry.Dat;

/**
 * The processes of a job find each other from one URI. Each then connects to the next, and reads its memory by RDMA.
 *
 * <pre>
 * Ring ENTRY SIZE 0           prints a URI
 * Ring ENTRY SIZE RANK URI    for each other rank
 * </pre>
 */
public class Ring {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    // The tags
    private static final int JOIN = 1;
    private static final int NEIGHBOUR = 2;
    private static final int ENDPOINT_INFO = 3;
    private static final int DONE = 4;

    public static void main(String[] args) throws InterruptedException {
        if (args.length < 3 || args.length != (args[2].equals("0") ? 3 : 4)) {
            System.err.println("usage: Ring ENTRY SIZE 0, and then Ring ENTRY SIZE RANK URI for each other rank");
            System.exit(2);
        }
        int size = Integer.parseInt(args[1]);
        int rank = Integer.parseInt(args[2]);
        try (InterfaceAdapter adapter = Dat.open(args[0]);
                Messenger messenger = Messenger.open(adapter, nameOf(rank))) {
            if (rank == 0) {
                System.out.println(messenger.contact());
                introduceAll(messenger, size);
            } else {
                messenger.setPeer(nameOf(0), Contact.of(args[3]));
                result(messenger.send(nameOf(0), JOIN));
            }
            String previous = nameOf((rank + size - 1) % size);
            ByteBuffer uri = result(messenger.receive(NEIGHBOUR)).payload();
            messenger.setPeer(previous, Contact.of(UTF_8.decode(uri).toString()));
            System.out.println(messenger.name() + " read: " + readNext(adapter, messenger, previous));
        }
    }

    /** Rank 0 learns the other ranks from their messages, and sends each rank the contact of the previous rank. */
    static void introduceAll(Messenger root, int size) {
        for (int joined = 1; joined < size; joined++) {
            result(root.receive(JOIN));
        }
        for (int rank = 0; rank < size; rank++) {
            Contact previous = root.peers().getOrDefault(nameOf((rank + size - 1) % size), root.contact());
            result(root.send(nameOf(rank), NEIGHBOUR, UTF_8.encode(previous.toString())));
        }
    }

    static String readNext(InterfaceAdapter adapter, Messenger messenger, String previous) throws InterruptedException {
        ProtectionZone zone = adapter.createProtectionZone();
        byte[] greeting = ("hello from " + messenger.name()).getBytes(UTF_8);
        LocalMemoryRegion exposed = zone.allocate(greeting.length, REMOTE_READ);
        exposed.put(0, greeting);

        // The message says where to connect and what to read.
        EventDispatcher incoming = adapter.createEventDispatcher(8);
        long qualifier = adapter.createPublicServicePoint(incoming).qualifier();
        result(messenger.send(
                previous,
                ENDPOINT_INFO,
                ByteBuffer.wrap(adapter.address().toBytes()),
                ByteBuffer.allocate(Long.BYTES).putLong(0, qualifier),
                ByteBuffer.wrap(exposed.remote().pack())));
        Message message = result(messenger.receive(ENDPOINT_INFO));
        ByteBuffer info = message.payload();
        byte[] address = new byte[IaAddress.BYTES];
        info.get(address);

        EventDispatcher outgoing = adapter.createEventDispatcher(8);
        Endpoint toNext = zone.createEndpoint(outgoing);
        toNext.connect(IaAddress.fromBytes(address), info.getLong(), TIMEOUT);
        incoming.expect(EventType.CONNECTION_REQUEST, TIMEOUT).request().accept(zone.createEndpoint(incoming));
        outgoing.expect(EventType.ESTABLISHED, TIMEOUT);

        RemoteRegion theirs = RemoteRegion.unpack(info);
        LocalMemoryRegion copy = zone.allocate(theirs.length(), LOCAL_WRITE);
        toNext.postRdmaRead(copy, 0, copy.length(), theirs, 0, /* cookie= */ 0);
        outgoing.expect(EventType.COMPLETION, TIMEOUT);

        // A process exits only after its memory has been read.
        result(messenger.send(message.sender(), DONE));
        result(messenger.receive(DONE));
        return UTF_8.decode(copy.view(0, (int) copy.length())).toString();
    }

    static String nameOf(int rank) {
        return "rank-" + rank;
    }

    static <T> T result(CompletableFuture<T> future) {
        return future.orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    }
}
