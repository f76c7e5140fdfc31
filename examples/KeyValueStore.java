package examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.registry.Dat;

/**
 * A hash table that clients read by RDMA, so the server's program takes no part in a get. A put is a message, which
 * leaves the server as the only writer.
 *
 * <pre>
 * KeyValueStore ENTRY serve                            prints ADDRESS QUALIFIER
 * KeyValueStore ENTRY ADDRESS QUALIFIER put KEY VALUE  prints stored
 * KeyValueStore ENTRY ADDRESS QUALIFIER get KEY        prints the value, or absent
 * </pre>
 */
public class KeyValueStore {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int SLOTS = 256;
    private static final int MAX_KEY = 64;
    private static final int MAX_VALUE = 1024;
    private static final int HEADER = 3 * Integer.BYTES;
    private static final int SLOT_BYTES = HEADER + MAX_KEY + MAX_VALUE;
    private static final byte STORED = 0;
    private static final byte FULL = 1;
    private static final byte MALFORMED = 2;

    public static void main(String[] args) throws InterruptedException {
        boolean serves = args.length == 2 && args[1].equals("serve");
        boolean puts = args.length == 6 && args[3].equals("put");
        if (!serves && !puts && !(args.length == 5 && args[3].equals("get"))) {
            System.err.println("usage: KeyValueStore ENTRY (serve | ADDRESS QUALIFIER (put KEY VALUE | get KEY))");
            System.exit(2);
        }
        try (InterfaceAdapter adapter = Dat.open(args[0])) {
            if (serves) {
                new Server(adapter).serve();
            } else {
                Client client = new Client(adapter, IaAddress.of(args[1]), Long.parseLong(args[2]));
                if (puts) {
                    client.put(args[4], args[5]);
                    System.out.println("stored");
                } else {
                    System.out.println(client.get(args[4]).orElse("absent"));
                }
            }
        } catch (DatException | IllegalArgumentException | IllegalStateException e) {
            System.err.println("error: " + e.getMessage());
            System.exit(1);
        }
    }

    /** A slot of the table, which is also the message of a put: a checksum, two lengths, the key and the value. */
    record Slot(String key, String value) {
        static final Slot FREE = new Slot("", "");

        byte[] encode() {
            byte[] k = key.getBytes(UTF_8);
            byte[] v = value.getBytes(UTF_8);
            ByteBuffer bytes = ByteBuffer.allocate(SLOT_BYTES).position(Integer.BYTES);
            bytes.putInt(k.length).putInt(v.length).put(k).put(v);
            return bytes.putInt(0, checksum(bytes.array())).array();
        }

        /** Returns nothing if the bytes are torn or malformed. */
        static Optional<Slot> decode(LocalMemoryRegion region, long offset) {
            // Check and use one copy, which nobody else can change.
            byte[] bytes = new byte[SLOT_BYTES];
            region.get(offset, bytes);
            ByteBuffer header = ByteBuffer.wrap(bytes);
            int sum = header.getInt();
            int k = header.getInt();
            int v = header.getInt();
            if (sum != checksum(bytes) || k < 0 || k > MAX_KEY || v < 0 || v > MAX_VALUE) {
                return Optional.empty();
            }
            Slot slot = new Slot(new String(bytes, HEADER, k, UTF_8), new String(bytes, HEADER + k, v, UTF_8));
            return Optional.of(slot);
        }

        static int checksum(byte[] bytes) {
            CRC32C crc = new CRC32C();
            crc.update(bytes, Integer.BYTES, SLOT_BYTES - Integer.BYTES);
            return (int) crc.getValue();
        }

        /** Keys never move or leave, so a search may end at the first free slot, even while the server writes. */
        static long offset(String key, int probe) {
            return Math.floorMod((long) key.hashCode() + probe, SLOTS) * (long) SLOT_BYTES;
        }
    }

    static final class Server {
        private final ProtectionZone zone;
        private final EventDispatcher events;
        private final LocalMemoryRegion table;

        Server(InterfaceAdapter adapter) {
            zone = adapter.createProtectionZone();
            events = adapter.createEventDispatcher(1024);
            // Without REMOTE_WRITE, no client can damage the table.
            table = zone.allocate((long) SLOTS * SLOT_BYTES, REMOTE_READ);
            // Free slots have a checksum too, so that a torn slot cannot pass for one.
            for (long offset = 0; offset < table.length(); offset += SLOT_BYTES) {
                table.put(offset, Slot.FREE.encode());
            }
        }

        void serve() throws InterruptedException {
            InterfaceAdapter adapter = zone.adapter();
            // Given a zone and options, the service point makes an endpoint for each request.
            EndpointOptions options = EndpointOptions.builder(events).build();
            long qualifier =
                    adapter.createPublicServicePoint(events, zone, options).qualifier();
            System.out.println(adapter.address() + " " + qualifier);
            while (true) {
                events.await(Duration.ofDays(1)).ifPresent(this::handle);
            }
        }

        private void handle(Event event) {
            if (event.type() == EventType.CONNECTION_REQUEST) {
                accept(event.request());
            } else if (event.type().isTerminal()) {
                // Every connection ends with one such event, however its client left.
                release(event.endpoint());
            } else if (event.type() == EventType.COMPLETION
                    && event.status() == CompletionStatus.SUCCESS
                    && event.endpoint().attachment() instanceof LocalMemoryRegion buffer) {
                // Receive and reply take turns, so a client that floods or never listens stalls only itself.
                if (event.operation() == Operation.SEND) {
                    event.endpoint().postReceive(buffer, 0, SLOT_BYTES, /* cookie= */ 0);
                } else {
                    buffer.putByte(0, event.length() == SLOT_BYTES ? store(buffer) : MALFORMED);
                    event.endpoint().postSend(buffer, 0, 1, /* cookie= */ 0);
                }
            }
        }

        private void accept(ConnectionRequest request) {
            Endpoint endpoint = request.endpoint().orElseThrow();
            try {
                LocalMemoryRegion buffer = zone.allocate(SLOT_BYTES, LOCAL_WRITE);
                endpoint.setAttachment(buffer);
                endpoint.postReceive(buffer, 0, SLOT_BYTES, /* cookie= */ 0);
                request.accept(table.remote().pack());
            } catch (DatException e) {
                // Running out of resources affects only this client. Closing its request rejects it.
                System.err.println("refused a client: " + e.getMessage());
                request.close();
                release(endpoint);
            }
        }

        private static void release(Endpoint endpoint) {
            endpoint.close();
            if (endpoint.attachment() instanceof LocalMemoryRegion buffer) {
                buffer.close();
            }
        }

        private byte store(LocalMemoryRegion message) {
            String key = Slot.decode(message, 0).orElse(Slot.FREE).key();
            if (key.isEmpty()) {
                return MALFORMED;
            }
            for (int probe = 0; probe < SLOTS; probe++) {
                long offset = Slot.offset(key, probe);
                String found = Slot.decode(table, offset).orElseThrow().key();
                if (found.isEmpty() || found.equals(key)) {
                    table.put(offset, message, 0, SLOT_BYTES);
                    return STORED;
                }
            }
            return FULL;
        }
    }

    static final class Client {
        private final EventDispatcher events;
        private final Endpoint endpoint;
        private final LocalMemoryRegion outbox;
        private final LocalMemoryRegion inbox;
        private final RemoteRegion table;

        Client(InterfaceAdapter adapter, IaAddress address, long qualifier) throws InterruptedException {
            ProtectionZone zone = adapter.createProtectionZone();
            events = adapter.createEventDispatcher(16);
            endpoint = zone.createEndpoint(events);
            outbox = zone.allocate(SLOT_BYTES);
            // On iWARP the target of a read needs REMOTE_WRITE too.
            inbox = adapter.attributes().supports(Capability.READ_WITHOUT_REMOTE_WRITE)
                    ? zone.allocate(SLOT_BYTES, LOCAL_WRITE)
                    : zone.allocate(SLOT_BYTES, LOCAL_WRITE, REMOTE_WRITE);
            endpoint.connect(address, qualifier, TIMEOUT);
            table = RemoteRegion.unpack(
                    events.expect(EventType.ESTABLISHED, TIMEOUT).privateData());
        }

        void put(String key, String value) throws InterruptedException {
            checkLength("key", key, 1, MAX_KEY);
            checkLength("value", value, 0, MAX_VALUE);
            outbox.put(0, new Slot(key, value).encode());
            endpoint.postReceive(inbox, 0, 1, /* cookie= */ 0);
            endpoint.postSend(outbox, 0, SLOT_BYTES, /* cookie= */ 0);
            // The send and the receive complete in either order.
            events.expect(EventType.COMPLETION, TIMEOUT);
            events.expect(EventType.COMPLETION, TIMEOUT);
            byte reply = inbox.getByte(0);
            if (reply != STORED) {
                throw new IllegalStateException(reply == FULL ? "the table is full" : "the server refused the put");
            }
        }

        Optional<String> get(String key) throws InterruptedException {
            checkLength("key", key, 1, MAX_KEY);
            for (int probe = 0; probe < SLOTS; probe++) {
                Slot slot = read(Slot.offset(key, probe));
                if (slot.key().equals(key)) {
                    return Optional.of(slot.value());
                } else if (slot.key().isEmpty()) {
                    break;
                }
            }
            return Optional.empty();
        }

        /** A read that overlaps a put may see any mix of old and new bytes, so read until the checksum fits. */
        private Slot read(long offset) throws InterruptedException {
            long deadline = System.nanoTime() + TIMEOUT.toNanos();
            while (System.nanoTime() - deadline < 0) {
                endpoint.postRdmaRead(inbox, 0, SLOT_BYTES, table, offset, /* cookie= */ 0);
                events.expect(EventType.COMPLETION, TIMEOUT);
                Optional<Slot> slot = Slot.decode(inbox, 0);
                if (slot.isPresent()) {
                    return slot.get();
                }
            }
            throw new IllegalStateException("a slot stays torn; did the server stop in the middle of a put?");
        }

        private static void checkLength(String what, String text, int min, int max) {
            int length = text.getBytes(UTF_8).length;
            if (length < min || length > max) {
                throw new IllegalArgumentException("a %s has %d to %d bytes, not %d".formatted(what, min, max, length));
            }
        }
    }
}
