package examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import org.jdapl.channel.Access;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.ChannelSelector;
import org.jdapl.channel.MemoryHandle;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;

/**
 * Serves a file as blocks of 4 KiB. The server only hands each client a handle, and the client then reads and writes the blocks
 * itself.
 *
 * <pre>
 * BlockServer ENTRY serve FILE                  prints its address
 * BlockServer ENTRY write ADDRESS BLOCK TEXT
 * BlockServer ENTRY read ADDRESS BLOCK
 * </pre>
 */
public class BlockServer {
    private static final int BLOCK_BYTES = 4096;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    public static void main(String[] args) throws IOException, InterruptedException, ExecutionException {
        try (Network network = Network.open(args[0])) {
            if (args[1].equals("serve")) {
                serve(network, Path.of(args[2]));
            }
            MessageChannel server = network.connect(args[2], TIMEOUT);
            MemoryHandle disk = MemoryHandle.from(server.receive(TIMEOUT).orElseThrow());
            long offset = Long.parseLong(args[3]) * BLOCK_BYTES;
            ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);
            if (args[1].equals("write")) {
                server.write(disk, offset, block.put(0, args[4].getBytes(UTF_8)))
                        .get();
                System.out.println("written");
            } else {
                server.read(disk, offset, block).get();
                System.out.println(UTF_8.decode(block).toString().replace("\0", ""));
            }
        }
    }

    /** One thread serves any number of clients. */
    private static void serve(Network network, Path file) throws IOException, InterruptedException {
        ChannelListener listener = network.listen(0);
        ChannelSelector selector = network.openSelector();
        selector.onReadable(listener, () -> {
            MessageChannel client = listener.accept(Duration.ZERO).orElse(null);
            if (client == null) {
                return;
            }
            try {
                client.send(client.expose(file, Access.READ_WRITE).handle().toBytes(), TIMEOUT);
                // A client sends nothing, so its channel becomes readable when it leaves. The close withdraws the file.
                selector.onReadable(client, client::close);
            } catch (IOException e) {
                System.err.println("cannot serve " + client.remoteAddress() + ": " + e);
                client.abort();
            }
        });
        System.out.println(listener.address());
        while (true) {
            selector.select(TIMEOUT);
        }
    }
}
