package examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jdapl.channel.GapException;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.ReconnectPolicy;

/**
 * {@code PipelinedClient HOST:PORT COUNT} sends that many requests to a server such as {@code EchoServer}, 16 at a time.
 * It prints each request with its reply, once and in order, however often the server restarts.
 */
public class PipelinedClient {
    public static void main(String[] args) throws IOException, InterruptedException {
        Deque<ByteBuffer> requests = new ArrayDeque<>();
        for (int number = 1; number <= Integer.parseInt(args[1]); number++) {
            requests.add(UTF_8.encode(String.valueOf(number)));
        }
        try (Network network = Network.open("ofa-v2-scif0-m")) {
            exchange(network.connect(args[0], Duration.ofMinutes(1), ReconnectPolicy.DEFAULT), requests);
        }
    }

    private static void exchange(MessageChannel server, Deque<ByteBuffer> unsent)
            throws IOException, InterruptedException {
        Deque<ByteBuffer> unanswered = new ArrayDeque<>();
        while (!unsent.isEmpty() || !unanswered.isEmpty()) {
            try {
                while (!unsent.isEmpty() && unanswered.size() < 16 && server.trySend(unsent.peek())) {
                    unanswered.add(unsent.remove());
                }
            } catch (GapException gap) {
                // Replies from before the gap may be unread, so leave the gap to the receive.
            }
            try {
                server.receive(Duration.ofMillis(100)).ifPresent(reply -> handle(unanswered.remove(), reply));
            } catch (GapException gap) {
                while (!unanswered.isEmpty()) {
                    unsent.addFirst(unanswered.removeLast());
                }
                gap.resume();
            }
        }
    }

    private static void handle(ByteBuffer request, ByteBuffer reply) {
        System.out.println(UTF_8.decode(request) + " -> " + UTF_8.decode(reply));
    }
}
