package org.jdapl.internal.proxy.client.rpc;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices;
import org.jdapl.internal.proxy.wire.Notices.Dismissed;
import org.jdapl.internal.proxy.wire.Replies;
import org.jdapl.internal.proxy.wire.Replies.Refused;

/**
 * A connection to the proxy for one request that opens no adapter. It runs on the caller's thread, and starts no other.
 */
public final class ProxyQuery implements AutoCloseable {
    private static final Codec CODEC = new Codec(Replies.class, Notices.class);
    private static final int CHECK_MILLIS = 20;

    /** A thread that is interrupted still waits this long, which is enough for a proxy that runs. */
    private static final long INTERRUPTED_NANOS = Duration.ofMillis(250).toNanos();

    private final Path path;
    private final Duration timeout;
    private final SeqpacketSocket socket;

    /** @param timeout how long the proxy may be silent */
    public ProxyQuery(Optional<Path> configured, Duration timeout) {
        this.timeout = timeout;
        ProxyDialer dialer = new ProxyDialer(configured);
        path = dialer.path();
        socket = dialer.connect(timeout.toNanos());
    }

    public Path path() {
        return path;
    }

    /** Sends the request, passes on the notices that precede the reply, and returns the reply. */
    public <R> R ask(Record request, Class<R> reply, Consumer<Record> notices) {
        int errno = socket.send(Codec.encode(request), null);
        // A proxy that has turned this connection away has left its reason in the socket.
        if (errno != 0 && errno != Errno.EPIPE && errno != Errno.ECONNRESET) {
            throw Errno.failure(errno, "send to the proxy at " + path);
        }
        while (true) {
            Record message = next();
            if (message instanceof Refused refusal) {
                throw new DatException(refusal.type(), refusal.reason());
            } else if (message instanceof Dismissed notice) {
                throw aborted("has disconnected this client: " + notice.reason());
            } else if (reply.isInstance(message)) {
                return reply.cast(message);
            }
            notices.accept(message);
        }
    }

    @Override
    public void close() {
        socket.close();
    }

    private Record next() {
        long start = System.nanoTime();
        for (long waited = 0; ; ) {
            SeqpacketSocket.Packet packet = socket.receive();
            if (packet != null) {
                try (Envelope envelope = Envelope.open(packet, CODEC)) {
                    return envelope.message();
                }
            } else if (socket.hasEnded()) {
                throw aborted("is gone");
            } else if (waited >= timeout.toNanos()) {
                throw aborted("has not answered for " + timeout.toMillis() + " ms");
            } else if (waited > INTERRUPTED_NANOS && Thread.currentThread().isInterrupted()) {
                throw ProxyRpc.interrupted(path);
            }
            socket.awaitInput(CHECK_MILLIS);
            waited = System.nanoTime() - start;
        }
    }

    private DatException aborted(String what) {
        return new DatException(ReturnType.ABORT, "the proxy at " + path + " " + what);
    }
}
