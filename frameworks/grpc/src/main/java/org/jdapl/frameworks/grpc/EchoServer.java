package org.jdapl.frameworks.grpc;

import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** {@code EchoServer HOST PORT [plain|shaded]} serves until its standard input ends. The port may be 0. */
public final class EchoServer {
    private final Map<String, CompletableFuture<Boolean>> cancels = new ConcurrentHashMap<>();

    private EchoServer() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Server server = Transport.of(arguments, 2)
                .server(arguments[0], arguments[1])
                .addService(new EchoServer().service())
                .build()
                .start();
        System.out.println("listening on port " + server.getPort());
        System.in.transferTo(OutputStream.nullOutputStream());
        server.shutdownNow().awaitTermination();
    }

    private ServerServiceDefinition service() {
        return ServerServiceDefinition.builder(Echo.SERVICE)
                .addMethod(Echo.ONCE, ServerCalls.asyncUnaryCall((request, replies) -> reply(replies, request, 1)))
                .addMethod(
                        Echo.REPEAT,
                        ServerCalls.asyncServerStreamingCall(
                                (request, replies) -> reply(replies, request, Echo.COPIES)))
                .addMethod(Echo.SUM, ServerCalls.asyncClientStreamingCall(EchoServer::sum))
                .addMethod(
                        Echo.EACH,
                        ServerCalls.asyncBidiStreamingCall(
                                replies -> new Requests(replies::onNext, replies::onCompleted)))
                .addMethod(Echo.HOLD, ServerCalls.asyncServerStreamingCall(this::hold))
                .addMethod(Echo.AWAIT_CANCEL, ServerCalls.asyncUnaryCall(this::awaitCancel))
                .build();
    }

    private static void reply(StreamObserver<byte[]> replies, byte[] message, int copies) {
        for (int i = 0; i < copies; i++) {
            replies.onNext(message);
        }
        replies.onCompleted();
    }

    private static StreamObserver<byte[]> sum(StreamObserver<byte[]> replies) {
        Checksum sum = new CRC32C();
        return new Requests(sum::update, () -> reply(replies, Echo.message(sum), 1));
    }

    private void hold(byte[] request, StreamObserver<byte[]> replies) {
        ((ServerCallStreamObserver<byte[]>) replies)
                .setOnCancelHandler(() -> cancelOf(request).complete(true));
        replies.onNext(request);
    }

    private void awaitCancel(byte[] request, StreamObserver<byte[]> replies) {
        cancelOf(request).join();
        reply(replies, request, 1);
    }

    private CompletableFuture<Boolean> cancelOf(byte[] request) {
        return cancels.computeIfAbsent(HexFormat.of().formatHex(request), key -> new CompletableFuture<>());
    }

    private record Requests(Consumer<byte[]> each, Runnable end) implements StreamObserver<byte[]> {
        @Override
        public void onNext(byte[] request) {
            each.accept(request);
        }

        @Override
        public void onError(Throwable cause) {
            System.err.println("A call has failed: " + cause);
        }

        @Override
        public void onCompleted() {
            end.run();
        }
    }
}
