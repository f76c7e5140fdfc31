package examples;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.zip.CRC32C;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.registry.Dat;

/**
 * Copies a file of any size but 0 to another process. The sender maps it and hands over a packed key; the receiver fetches it
 * with RDMA reads, and compares the checksums.
 *
 * <pre>
 * SendFile receive ENTRY NEW_FILE                  prints ADDRESS QUALIFIER
 * SendFile send ENTRY FILE ADDRESS QUALIFIER
 * </pre>
 */
public class SendFile {
    private static final Duration TIMEOUT = Duration.ofHours(1);
    private static final int STEP = 4 << 20;

    public static void main(String[] args) throws IOException, InterruptedException {
        boolean receives = args.length == 3 && args[0].equals("receive");
        if (!receives && !(args.length == 5 && args[0].equals("send"))) {
            System.err.println("usage: SendFile receive ENTRY NEW_FILE, or SendFile send ENTRY FILE ADDRESS QUALIFIER");
            System.exit(2);
        }
        try (InterfaceAdapter adapter = Dat.open(args[1])) {
            EventDispatcher events = adapter.createEventDispatcher(16);
            Endpoint endpoint = adapter.createProtectionZone().createEndpoint(events);
            if (receives) {
                receive(endpoint, events, Path.of(args[2]));
            } else {
                send(endpoint, events, Path.of(args[2]), IaAddress.of(args[3]), Long.parseLong(args[4]));
            }
        }
    }

    static void send(Endpoint endpoint, EventDispatcher events, Path path, IaAddress address, long qualifier)
            throws InterruptedException {
        ProtectionZone zone = endpoint.zone();
        LocalMemoryRegion file = zone.map(path, REMOTE_READ);
        CRC32C checksum = new CRC32C();
        for (long done = 0; done < file.length(); done += STEP) {
            checksum.update(file.view(done, (int) Math.min(STEP, file.length() - done)));
        }
        LocalMemoryRegion ack = zone.allocate(Long.BYTES, LOCAL_WRITE);
        endpoint.postReceive(ack, 0, Long.BYTES, /* cookie= */ 0);
        byte[] key = file.remote().pack();
        LocalMemoryRegion fileInfo = zone.allocate(key.length + (long) Long.BYTES);
        fileInfo.view(0, (int) fileInfo.length()).put(key).putLong(checksum.getValue());

        endpoint.connect(address, qualifier, Duration.ofSeconds(60));
        events.expect(EventType.ESTABLISHED, TIMEOUT);
        endpoint.postSend(fileInfo, 0, fileInfo.length(), /* cookie= */ 0, CompletionFlags.SUPPRESS);
        // Until it sends its acknowledgement, the receiver needs only that the region stays open.
        events.expect(EventType.COMPLETION, TIMEOUT);
        endpoint.disconnect();
        events.expect(EventType.DISCONNECTED, TIMEOUT);
        System.out.printf("sent %d bytes, checksum %08x%n", file.length(), checksum.getValue());
    }

    static void receive(Endpoint endpoint, EventDispatcher events, Path path) throws IOException, InterruptedException {
        InterfaceAdapter adapter = endpoint.zone().adapter();
        ProtectionZone zone = endpoint.zone();
        // On iWARP the target of a read needs REMOTE_WRITE too.
        LocalMemoryRegion buffer = zone.adapter().attributes().supports(Capability.READ_WITHOUT_REMOTE_WRITE)
                ? zone.allocate(STEP, LOCAL_WRITE)
                : zone.allocate(STEP, LOCAL_WRITE, REMOTE_WRITE);
        try (FileChannel copy = FileChannel.open(path, CREATE_NEW, WRITE)) {
            endpoint.postReceive(buffer, 0, STEP, /* cookie= */ 0);
            System.out.println(adapter.address() + " "
                    + adapter.createPublicServicePoint(events).qualifier());
            events.expect(EventType.CONNECTION_REQUEST, TIMEOUT).request().accept(endpoint);
            events.expect(EventType.ESTABLISHED, TIMEOUT);
            ByteBuffer fileInfo = buffer.view(
                    0, (int) events.expect(EventType.COMPLETION, TIMEOUT).length());
            RemoteRegion file = RemoteRegion.unpack(fileInfo);
            long expected = fileInfo.getLong();

            CRC32C checksum = new CRC32C();
            for (long done = 0; done < file.length(); ) {
                int length = (int) Math.min(STEP, file.length() - done);
                endpoint.postRdmaRead(buffer, 0, length, file, done, /* cookie= */ 0);
                events.expect(EventType.COMPLETION, TIMEOUT);
                checksum.update(buffer.view(0, length));
                for (ByteBuffer rest = buffer.view(0, length); rest.hasRemaining(); ) {
                    done += copy.write(rest);
                }
            }
            if (checksum.getValue() != expected) {
                throw new IOException("the checksums differ; did the file change meanwhile?");
            }
            endpoint.postSend(buffer, 0, 0, /* cookie= */ 0);
            // On a card the disconnect can overtake this send's acknowledgement, so its status does not matter.
            var unused = events.await(TIMEOUT).orElseThrow();
            events.expect(EventType.DISCONNECTED, TIMEOUT);
            System.out.printf("received %d bytes, checksum %08x%n", file.length(), expected);
        }
    }
}
