package org.jdapl.frameworks.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import java.util.Arrays;
import java.util.Scanner;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * {@code UnaryLoad HOST PORT SIZE} reads pairs of numbers from its standard input. For each, it starts as many chains of
 * calls as the first says, each as long as the second says, and prints "done" when all have ended.
 */
public final class UnaryLoad {
    private final ManagedChannel channel;
    private final byte[] request;

    private UnaryLoad(ManagedChannel channel, int size) {
        this.channel = channel;
        request = new byte[size];
        new SplittableRandom(1).nextBytes(request);
    }

    public static void main(String[] arguments) {
        ManagedChannel channel = Transport.PLAIN.connect(arguments[0], arguments[1]);
        UnaryLoad load = new UnaryLoad(channel, Integer.parseInt(arguments[2]));
        Scanner commands = new Scanner(System.in, UTF_8);
        while (commands.hasNext()) {
            load.run(commands.nextInt(), commands.nextInt());
            System.out.println("done");
        }
        channel.shutdownNow();
    }

    private void run(int chains, int length) {
        Stream.generate(() -> new Chain(length))
                .limit(chains)
                .map(Chain::start)
                .toList()
                .forEach(CompletableFuture::join);
    }

    /** Calls that follow each other: the end of one starts the next. */
    private final class Chain implements StreamObserver<byte[]> {
        private final CompletableFuture<Boolean> end = new CompletableFuture<>();
        private int remaining;

        Chain(int length) {
            remaining = length;
        }

        CompletableFuture<Boolean> start() {
            call();
            return end;
        }

        private void call() {
            ClientCalls.asyncUnaryCall(channel.newCall(Echo.ONCE, CallOptions.DEFAULT), request, this);
        }

        @Override
        public void onNext(byte[] reply) {
            if (!Arrays.equals(reply, request)) {
                onError(new AssertionError("a reply differs from its request"));
            }
        }

        @Override
        public void onError(Throwable cause) {
            end.completeExceptionally(cause);
        }

        @Override
        public void onCompleted() {
            if (--remaining == 0) {
                end.complete(true);
            } else {
                call();
            }
        }
    }
}
