package examples;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.PeerClosedException;

/** Sends each message back to its client, with one thread for each client. {@code EchoClient} is its peer. */
public class EchoServer {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    public static void main(String[] args) throws IOException, InterruptedException {
        try (Network network = Network.open("ofa-v2-scif0-m")) {
            ChannelListener listener = network.listen(7001);
            System.out.println("server: listening at " + listener.address());
            while (true) {
                // The result is empty if no client has come within the timeout.
                listener.accept(TIMEOUT).ifPresent(client -> new Thread(() -> serve(client)).start());
            }
        }
    }

    private static void serve(MessageChannel client) {
        try (client) {
            while (true) {
                Optional<ByteBuffer> request = client.receive(TIMEOUT);
                if (request.isPresent() && !client.send(request.get(), TIMEOUT)) {
                    System.out.println("server: a client does not read its replies");
                    return;
                }
            }
        } catch (PeerClosedException e) {
            System.out.println("server: a client has closed its channel");
        } catch (IOException | InterruptedException e) {
            System.out.println("server: a client is lost: " + e.getMessage());
        }
    }
}
