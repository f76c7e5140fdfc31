package examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;

/** Sends one message over a channel. Both ends are in one process here; the calls are the same in two. */
public class Hello {
    public static void main(String[] args) throws IOException, InterruptedException {
        Duration timeout = Duration.ofSeconds(10);
        try (Network network = Network.open("ofa-v2-scif0-m")) {
            ChannelListener listener = network.listen(7000);

            // The client connects and sends.
            MessageChannel client = network.connect("localhost:7000", timeout);
            client.send("Hello over RDMA".getBytes(UTF_8), timeout);

            // The server accepts and receives.
            MessageChannel server = listener.accept(timeout).orElseThrow();
            System.out.println(UTF_8.decode(server.receive(timeout).orElseThrow()));
        }
    }
}
