package examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jdapl.channel.GapException;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.ReconnectPolicy;

/** Sends a request to {@code EchoServer} every two seconds, and goes on when that server restarts. */
public class EchoClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    public static void main(String[] args) throws IOException, InterruptedException {
        try (Network network = Network.open("ofa-v2-scif0-m")) {
            MessageChannel server = network.connect("localhost:7001", TIMEOUT, ReconnectPolicy.DEFAULT);
            for (long number = 1; ; number++) {
                ByteBuffer reply = call(server, UTF_8.encode("request " + number));
                System.out.println("client: the reply is \"" + UTF_8.decode(reply) + "\"");
                Thread.sleep(2000);
            }
        }
    }

    private static ByteBuffer call(MessageChannel server, ByteBuffer request) throws IOException, InterruptedException {
        while (true) {
            try {
                while (!server.send(request, TIMEOUT)) {
                    System.out.println("client: waiting for the server");
                }
                return server.receive(TIMEOUT).orElseThrow(() -> new IOException("the server does not reply"));
            } catch (GapException gap) {
                // The request or its reply may have been lost. An echo is safe to repeat.
                System.out.println("client: the connection has ended, so the request is sent again");
                gap.resume();
            }
        }
    }
}
