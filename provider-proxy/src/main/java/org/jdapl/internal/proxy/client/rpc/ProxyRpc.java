package org.jdapl.internal.proxy.client.rpc;

import java.nio.file.Path;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to the proxy and waits for the replies. The caller must hold neither a queue lock nor the control
 * lock, and must not be the thread that reads the proxy's notices.
 */
public interface ProxyRpc {
    /**
     * Sends a request and returns the reply. The caller keeps its file.
     *
     * @throws DatException if the proxy rejects the request or is lost, or if the thread is interrupted
     */
    Envelope exchange(Record request, @Nullable FileDescriptor file);

    /**
     * Sends a request that frees an object. A failure is logged. The wait also ends when the proxy has been silent for
     * a second, and the request then stays queued.
     */
    void callQuietly(Record request);

    /** Tells whether the connection to the proxy has ended. This does not wait, so any thread may call it. */
    boolean isLost();

    /** Returns the exception for a wait that an interrupt has ended. */
    static DatException interrupted(Path proxy) {
        return new DatException(ReturnType.ABORT, "the wait for the proxy at " + proxy + " was interrupted");
    }

    default <R> R call(Record request, Class<R> reply) {
        try (Envelope envelope = exchange(request, null)) {
            return reply.cast(envelope.message());
        }
    }
}
