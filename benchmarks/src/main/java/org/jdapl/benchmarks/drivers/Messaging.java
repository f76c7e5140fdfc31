package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.registry.Dat;

/**
 * Times messages between two processes, and prints the nanoseconds of one. It takes {@code ENTRY round-trip|stream SIZE}, and starts
 * its server with its own URI after those. Each step follows from a future, on the messenger's thread.
 */
public final class Messaging {
    private static final int DATA = 1;
    private static final int ANSWER = 2;
    private static final int READY = 3;
    private static final int STREAMS = 4;
    private static final int PASSES = 6;
    private static final long PASS_NANOS = 500_000_000;

    private final Messenger messenger;
    private final boolean roundTrip;
    private final ByteBuffer payload;
    private final AtomicLong steps = new AtomicLong();

    private Messaging(Messenger messenger, boolean roundTrip, int size) {
        this.messenger = messenger;
        this.roundTrip = roundTrip;
        payload = ByteBuffer.allocateDirect(size);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        boolean server = arguments.length > 3;
        CompletableFuture<Void> clientLeft = new CompletableFuture<>();
        try (InterfaceAdapter adapter = Dat.open(arguments[0]);
                Messenger messenger = Messenger.open(
                        adapter,
                        server ? "server" : "client",
                        MessengerOptions.builder()
                                .listener((peer, cause) -> clientLeft.complete(null))
                                .build())) {
            Messaging side =
                    new Messaging(messenger, arguments[1].equals("round-trip"), Integer.parseInt(arguments[2]));
            if (server) {
                messenger.setPeer("client", Contact.of(arguments[3]));
                side.serve();
                messenger.send("client", READY).join();
                clientLeft.join();
            } else {
                ProcessHandle.Info self = ProcessHandle.current().info();
                new ProcessBuilder(
                                self.command().orElseThrow(),
                                "--enable-native-access=ALL-UNNAMED",
                                "-cp",
                                System.getProperty("java.class.path"),
                                Messaging.class.getName(),
                                arguments[0],
                                arguments[1],
                                arguments[2],
                                messenger.contact().toString())
                        .inheritIO()
                        .start();
                messenger.receive(READY).orTimeout(1, TimeUnit.MINUTES).join();
                System.out.println(side.lead());
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure shows as the client's.
    private void serve() {
        messenger.receive("client", DATA).thenRun(() -> {
            if (roundTrip) {
                messenger.send("client", ANSWER, payload);
            }
            serve();
        });
    }

    /** Returns the last pass's figure. The others warm it up. */
    private double lead() {
        double nanos = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            steps.set(0);
            long start = System.nanoTime();
            List<CompletableFuture<Void>> ends = Stream.generate(CompletableFuture<Void>::new)
                    .limit(roundTrip ? 1 : STREAMS)
                    .toList();
            ends.forEach(end -> step(start + PASS_NANOS, end));
            ends.forEach(CompletableFuture::join);
            nanos = (double) (System.nanoTime() - start) / (double) steps.get();
        }
        return nanos;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure reaches the end.
    private void step(long deadline, CompletableFuture<Void> end) {
        CompletableFuture<?> sent = messenger.send("server", DATA, payload);
        (roundTrip ? messenger.receive("server", ANSWER) : sent).whenComplete((unused, failure) -> {
            steps.incrementAndGet();
            if (failure != null) {
                end.completeExceptionally(failure);
            } else if (System.nanoTime() - deadline < 0) {
                step(deadline, end);
            } else {
                end.complete(null);
            }
        });
    }
}
