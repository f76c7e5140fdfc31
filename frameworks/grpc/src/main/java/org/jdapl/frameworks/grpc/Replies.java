package org.jdapl.frameworks.grpc;

import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Collects the replies to one call. Every call has a deadline, which bounds the waits here. */
final class Replies implements StreamObserver<byte[]> {
    private final List<byte[]> messages = new ArrayList<>();
    private final CompletableFuture<Status> end = new CompletableFuture<>();
    private final CompletableFuture<Boolean> first = new CompletableFuture<>();

    @Override
    public void onNext(byte[] message) {
        messages.add(message);
        first.complete(true);
    }

    @Override
    public void onError(Throwable cause) {
        end.complete(Status.fromThrowable(cause));
    }

    @Override
    public void onCompleted() {
        end.complete(Status.OK);
    }

    void awaitFirstOrEnd() {
        CompletableFuture.anyOf(first, end).join();
    }

    void expectStatus(Status.Code code) {
        Status status = end.join();
        if (status.getCode() != code) {
            throw new AssertionError("expected " + code + ", but the call ended with " + status, status.getCause());
        }
    }

    void expect(List<byte[]> expected) {
        expectStatus(Status.Code.OK);
        if (!Arrays.deepEquals(expected.toArray(), messages.toArray())) {
            throw new AssertionError(
                    "the " + messages.size() + " replies differ from the " + expected.size() + " expected");
        }
    }
}
