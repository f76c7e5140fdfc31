package org.jdapl.internal.proxy.client.rpc;

import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jspecify.annotations.Nullable;

/** Requests to the proxy. Any thread may make them, but for the one that hears the proxy's notices. */
public interface ProxyRpc {
    /** Returns the reply. It throws if that is a refusal, or if the proxy is gone. The caller keeps its file. */
    Envelope exchange(Record request, @Nullable FileDescriptor file);

    /** Sends a request that must not fail its caller, such as one that frees. A refusal is logged. */
    void tell(Record request);

    default <R> R call(Record request, Class<R> reply) {
        try (Envelope envelope = exchange(request, null)) {
            return reply.cast(envelope.message());
        }
    }
}
