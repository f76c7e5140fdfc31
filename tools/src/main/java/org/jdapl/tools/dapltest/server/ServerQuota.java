package org.jdapl.tools.dapltest.server;

import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dapltest.run.TransferBuffers;
import org.jdapl.tools.dapltest.wire.TestRequest;

/** Bounds what all the clients of a server hold together. */
final class ServerQuota {
    private static final int MAX_CONNECTIONS = 2 * TestRequest.MAX_CONNECTIONS;

    private final InterfaceAdapter adapter;
    private final long maxMemory;
    private long memory;
    private int connections;

    ServerQuota(InterfaceAdapter adapter, long maxMemory) {
        this.adapter = adapter;
        this.maxMemory = maxMemory;
    }

    /** Reserves what a test needs, or throws a {@link CommandException} that names the limit. */
    synchronized Share reserve(TestRequest request) {
        long bytes = TransferBuffers.requireFeasible(adapter, request, maxMemory);
        if (bytes > maxMemory - memory) {
            throw new CommandException("the test needs " + bytes + " bytes of buffers, but other clients leave only "
                    + (maxMemory - memory) + " bytes of the server's --max-memory");
        }
        if (request.connections() > MAX_CONNECTIONS - connections) {
            throw new CommandException(
                    "the test needs " + request.connections() + " connections, but other clients are using "
                            + connections + " of the server's " + MAX_CONNECTIONS);
        }
        add(bytes, request.connections());
        return () -> add(-bytes, -request.connections());
    }

    private synchronized void add(long bytes, int connectionCount) {
        memory += bytes;
        connections += connectionCount;
    }

    /** What one test holds. */
    interface Share {
        void release();
    }
}
