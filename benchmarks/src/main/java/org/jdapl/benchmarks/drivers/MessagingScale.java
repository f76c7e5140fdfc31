package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.registry.Dat;

/**
 * Times the same work on a messenger that holds very many of something, and on one that holds ten. One thread drives both
 * ends. It takes the number of turns, and the tests: {@code peers}, {@code tags}, {@code messages} and {@code receives}.
 */
public final class MessagingScale {
    // Each is ten times what a large job has.
    private static final int PEERS = 10_000;
    private static final int TAGS = 100_000;
    private static final int MESSAGES = 1_000_000;
    private static final int RECEIVES = 100_000;

    private static final int FEW = 10;
    private static final int PEERS_PER_PROCESS = 1000;
    private static final int STEPS = 1000;
    private static final int TAG = -1;
    private static final int JOINED = -2;
    private static final String HUB = "hub";

    private MessagingScale() {}

    /** A hub with a load, and its client. */
    private static final class Side implements AutoCloseable {
        final InterfaceAdapter adapter = Dat.open(LoopbackAdapter.SCIF0);
        final Messenger hub = Messenger.open(
                adapter,
                HUB,
                MessengerOptions.builder().maxUnexpectedBytes(Long.MAX_VALUE).build());
        final Messenger client = Messenger.open(adapter, "client");
        final List<Process> processes = new ArrayList<>();
        final ByteBuffer payload = ByteBuffer.allocate(Long.BYTES);
        final Contact unusedContact = Contact.of("ud://2.1.1");

        Side(String test, boolean many) throws IOException {
            client.setPeer(HUB, hub.contact());
            switch (test) {
                case "peers" -> addPeers(many ? PEERS : FEW);
                case "tags" ->
                    IntStream.range(0, many ? TAGS : FEW)
                            .forEach(tag -> hub.send(HUB, tag).join());
                case "messages" ->
                    IntStream.range(0, many ? MESSAGES : FEW)
                            .forEach(i -> hub.send(HUB, TAG).join());
                case "receives" -> {
                    for (int i = many ? RECEIVES : FEW; i > 0; i--) {
                        CompletableFuture<Message> unused = hub.receive("absent-" + i, TAG);
                    }
                }
                default -> throw new IllegalArgumentException(test);
            }
        }

        /** Each step has a message and its answer, a receive that is cancelled, and a peer that comes and goes. */
        double time() {
            long start = System.nanoTime();
            for (int i = 0; i < STEPS; i++) {
                CompletableFuture<Void> request = client.send(HUB, TAG, payload);
                hub.receive("visitor", TAG).cancel(false);
                hub.setPeer("visitor", unusedContact);
                hub.removePeer("visitor");
                hub.discardUnexpected("visitor");
                CompletableFuture<Void> reply =
                        hub.send(hub.receive("client", TAG).join().sender(), TAG, payload);
                client.receive(HUB, TAG).join();
                request.join();
                reply.join();
            }
            return (double) (System.nanoTime() - start) / STEPS;
        }

        @Override
        public void close() {
            processes.forEach(process -> process.destroyForcibly().onExit().join());
            adapter.close();
        }

        private void addPeers(int count) throws IOException {
            for (int first = 0; first < count; first += PEERS_PER_PROCESS) {
                int share = Math.min(PEERS_PER_PROCESS, count - first);
                processes.add(new ProcessBuilder(
                                ProcessHandle.current().info().command().orElseThrow(),
                                "--enable-native-access=ALL-UNNAMED",
                                "-XX:+UseSerialGC",
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                System.getProperty("java.class.path"),
                                Peers.class.getName(),
                                hub.contact().toString(),
                                String.valueOf(share))
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start());
                for (int i = 0; i < share; i++) {
                    hub.receive(JOINED).orTimeout(1, TimeUnit.MINUTES).join();
                }
            }
        }
    }

    /** Opens messengers that each have a session with the hub, until its input ends. */
    public static final class Peers {
        private Peers() {}

        public static void main(String[] arguments) throws IOException {
            InterfaceAdapter adapter = Dat.open(LoopbackAdapter.SCIF0);
            for (int i = Integer.parseInt(arguments[1]); i > 0; i--) {
                Messenger peer = Messenger.open(adapter, ProcessHandle.current().pid() + "-" + i);
                peer.setPeer(HUB, Contact.of(arguments[0]));
                peer.send(HUB, JOINED).join();
            }
            System.in.readAllBytes();
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        for (String test : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            try (Side many = new Side(test, true);
                    Side few = new Side(test, false)) {
                Alternation.print(test, Integer.parseInt(arguments[0]) / 3, many::time, few::time);
            }
        }
    }
}
