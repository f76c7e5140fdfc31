package examples;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.ChannelSelector;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.Watch;

/** {@code SelectorServer PORT} sends each message back, to any number of clients on one thread. It prints its address. */
public class SelectorServer {
    public static void main(String[] args) throws IOException, InterruptedException {
        try (Network network = Network.open("ofa-v2-scif0-m")) {
            ChannelListener listener = network.listen(Integer.parseInt(args[0]));
            ChannelSelector selector = network.openSelector();
            selector.onReadable(listener, () -> {
                Optional<MessageChannel> client = listener.accept(Duration.ZERO);
                if (client.isPresent()) {
                    new Session(selector, client.get()).start();
                }
            });
            System.out.println(listener.address());
            while (true) {
                selector.select(Duration.ofSeconds(10));
            }
        }
    }

    /** Serves one client. It waits either for a request, or for room to send the reply. */
    private static final class Session {
        private final ChannelSelector selector;
        private final MessageChannel client;
        private Watch watch;
        private byte[] reply;

        Session(ChannelSelector selector, MessageChannel client) {
            this.selector = selector;
            this.client = client;
        }

        void start() throws IOException {
            watch = selector.onReadable(client, this::onReady);
        }

        private void onReady() {
            try {
                boolean waitedForRoom = reply != null;
                if (!waitedForRoom) {
                    client.poll(request -> reply = request.toByteArray(), 1);
                }
                if (reply != null && client.trySend(reply)) {
                    reply = null;
                }
                if (waitedForRoom != (reply != null)) {
                    watch.close();
                    watch = reply != null
                            ? selector.onWritable(client, this::onReady)
                            : selector.onReadable(client, this::onReady);
                }
            } catch (IOException | IllegalArgumentException endedOrTooLong) {
                client.abort(); // This also closes the watch.
            }
        }
    }
}
