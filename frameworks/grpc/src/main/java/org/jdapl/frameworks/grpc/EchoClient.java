package org.jdapl.frameworks.grpc;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * {@code EchoClient HOST PORT [CALLS [plain|shaded]]} makes calls of the four shapes in turn, with messages of up to 1
 * MiB, and checks each reply. It then cancels a call, and lets one pass its deadline. At the end it prints "done" and the
 * bytes of all messages.
 *
 * <p>The first half of the calls are short, so that the bulk does not race with the start of the JVM.
 */
public final class EchoClient {
    /** Long enough for an emulated machine. */
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private static final int DEFAULT_CALLS = 100;
    private static final int SHORT_LOG2 = 10;
    private static final int BULK_LOG2 = 20;

    private final SplittableRandom random = new SplittableRandom(1);
    private final ManagedChannel channel;
    private int largestLog2;
    private long bytes;

    private EchoClient(ManagedChannel channel) {
        this.channel = channel;
    }

    public static void main(String[] arguments) throws InterruptedException {
        int calls = arguments.length > 2 ? Integer.parseInt(arguments[2]) : DEFAULT_CALLS;
        ManagedChannel channel = Transport.of(arguments, 3).connect(arguments[0], arguments[1]);
        try {
            EchoClient client = new EchoClient(channel);
            List<Runnable> shapes =
                    List.of(client::unary, client::serverStreaming, client::clientStreaming, client::bidirectional);
            for (int i = 0; i < calls; i++) {
                client.largestLog2 = i < calls / 2 ? SHORT_LOG2 : BULK_LOG2;
                shapes.get(i % shapes.size()).run();
            }
            client.cancel();
            client.deadline();
            // The connection must outlive both.
            client.unary();
            System.out.println("done " + client.bytes);
        } finally {
            channel.shutdownNow().awaitTermination(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        }
    }

    private void unary() {
        List<byte[]> request = List.of(message());
        exchange(Echo.ONCE, request, request);
    }

    private void serverStreaming() {
        byte[] request = message();
        exchange(Echo.REPEAT, List.of(request), Collections.nCopies(Echo.COPIES, request));
    }

    private void clientStreaming() {
        List<byte[]> requests = List.of(message(), message(), message());
        Checksum sum = new CRC32C();
        requests.forEach(sum::update);
        exchange(Echo.SUM, requests, List.of(Echo.message(sum)));
    }

    private void bidirectional() {
        List<byte[]> requests = List.of(message(), message(), message());
        exchange(Echo.EACH, requests, requests);
    }

    private void cancel() {
        byte[] name = uniqueName();
        ClientCall<byte[], byte[]> call = newCall(Echo.HOLD, TIMEOUT);
        Replies replies = send(call, List.of(name));
        replies.awaitFirstOrEnd();
        call.cancel("on purpose", null);
        replies.expectStatus(Status.Code.CANCELLED);
        // The held call's own deadline would end it too, so the wait must be shorter than that.
        send(newCall(Echo.AWAIT_CANCEL, TIMEOUT.dividedBy(2)), List.of(name)).expect(List.of(name));
    }

    private void deadline() {
        send(newCall(Echo.HOLD, Duration.ofMillis(200)), List.of(uniqueName()))
                .expectStatus(Status.Code.DEADLINE_EXCEEDED);
    }

    private void exchange(MethodDescriptor<byte[], byte[]> method, List<byte[]> requests, List<byte[]> expected) {
        send(newCall(method, TIMEOUT), requests).expect(expected);
        requests.forEach(message -> bytes += message.length);
        expected.forEach(message -> bytes += message.length);
    }

    private ClientCall<byte[], byte[]> newCall(MethodDescriptor<byte[], byte[]> method, Duration timeout) {
        return channel.newCall(method, CallOptions.DEFAULT.withDeadlineAfter(timeout));
    }

    private static Replies send(ClientCall<byte[], byte[]> call, List<byte[]> requests) {
        Replies replies = new Replies();
        // The most general stub serves every shape, since the call's method decides what goes on the wire.
        StreamObserver<byte[]> stream = ClientCalls.asyncBidiStreamingCall(call, replies);
        requests.forEach(stream::onNext);
        stream.onCompleted();
        return replies;
    }

    /** Returns random bytes. Every order of size is as likely as any other. */
    private byte[] message() {
        byte[] message = new byte[random.nextInt(1 + (1 << random.nextInt(largestLog2 + 1)))];
        random.nextBytes(message);
        return message;
    }

    /** Returns a request that no other client of the server uses. */
    private static byte[] uniqueName() {
        byte[] name = new byte[16];
        new SplittableRandom().nextBytes(name);
        return name;
    }
}
