package org.jdapl.internal.nio.stream;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.connection.StreamReceiver;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.channel.wait.WakeUpRequest;

/**
 * Takes a stream from TCP to a new connection, by three big-endian words of 8 bytes at the start of the rings:
 *
 * <ol>
 *   <li>The server writes 0. Until then, either side can give up and lose nothing.
 *   <li>The client writes its <em>switch</em>: the number of bytes that it has written to TCP, which takes no more data.
 *   <li>The server writes its own switch.
 * </ol>
 *
 * <p>The steps run on the network's task thread, so they need no call of the application.
 */
final class Handover {
    /** How long TCP's bytes may still come after the connection has been lost between the two switches. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final MovableStream stream;
    private final StreamInput input;
    private final Connection connection;
    private final NetworkContext context;
    private final boolean server;
    private final StreamReceiver receiver;
    private final ByteBuffer word = ByteBuffer.allocate(Long.BYTES);
    private final CompletableFuture<Boolean> result = new CompletableFuture<>();
    private boolean switchIsNext;

    Handover(MovableStream stream, StreamInput input, Connection connection, NetworkContext context, boolean server) {
        this.stream = stream;
        this.input = input;
        this.connection = connection;
        this.context = context;
        this.server = server;
        receiver = new StreamReceiver(connection, context.progress());
    }

    /** The ring is empty, so this fails only if the connection has ended. */
    static boolean tryWrite(Connection connection, long value) {
        byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(value).array();
        return connection.writer().tryWrite(bytes, 0, bytes.length);
    }

    /** Returns a future that tells whether the stream has moved. It fails if a client stays for want of descriptors. */
    CompletableFuture<Boolean> start() {
        context.tasks().execute(() -> {
            if (server) {
                expectSwitch();
                tryWrite(connection, 0);
            }
            step();
        });
        return result;
    }

    /** Says that the ring may have something new. */
    void signal() {
        if (!result.isDone()) {
            context.tasks().execute(() -> {
                if (switchIsNext || !server) {
                    step();
                }
            });
        }
    }

    private void step() {
        while (!result.isDone() && tryRead()) {
            long value = word.flip().getLong();
            word.clear();
            if (switchIsNext) {
                peerSwitched(value);
            } else {
                serverIsReady(value);
            }
        }
        if (!result.isDone() && receiver.outcome() != null) {
            giveUp();
        }
    }

    private boolean tryRead() {
        // A writer leaves its fence out only much later, so this request is certain to be seen.
        WakeUpRequest request = connection.recordRequest();
        if (request != null && !receiver.isReady()) {
            request.arm(WakeUpRequest.DOORBELL);
        }
        try {
            receiver.tryRead(word);
        } catch (IOException closed) {
            // The receiver's outcome says so too.
        }
        return !word.hasRemaining();
    }

    private void expectSwitch() {
        switchIsNext = true;
        input.expectSwitch(true);
    }

    private void serverIsReady(long value) {
        expectSwitch();
        try {
            if (value != 0 || !stream.ownsItsPorts() || !stream.switchOutput(connection)) {
                giveUp();
            }
        } catch (IOException shortage) {
            detach();
            result.completeExceptionally(shortage);
        }
    }

    private void peerSwitched(long count) {
        boolean valid = input.switchTo(receiver, count);
        if (!valid) {
            connection.violation("it claims to have left TCP after " + count
                    + " bytes, but more bytes than that have arrived over TCP");
        } else if (server) {
            // If this fails the client is gone, and the ring still has its last bytes.
            stream.switchOutput(connection);
        }
        result.complete(valid);
    }

    private void giveUp() {
        detach();
        result.complete(false);
    }

    /** The peer has not switched, so TCP has all that it has written. */
    private void detach() {
        input.expectSwitch(false);
        Failure outcome = receiver.outcome();
        if (!stream.detachUnlessSwitched() && outcome != null && outcome.kind() == Failure.Kind.PEER_LOST) {
            // A peer that lives would wait for the lost bytes for ever.
            context.tasks().runLater(GRACE_NANOS, input::fail);
        }
    }
}
