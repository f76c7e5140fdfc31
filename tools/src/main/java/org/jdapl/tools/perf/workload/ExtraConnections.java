package org.jdapl.tools.perf.workload;

import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.pair.Listeners;
import org.jdapl.tools.pair.OutOfBandSync;
import org.jspecify.annotations.Nullable;

/** Makes connections in addition to the test's main connection, through a second service point of the server. */
final class ExtraConnections {
    private static final int REQUEST_BACKLOG = 8;

    private final Buffers buffers;
    private final OutOfBandSync sync;
    private final @Nullable PublicServicePoint listener;
    private final int qualifier;

    private ExtraConnections(
            Buffers buffers, OutOfBandSync sync, @Nullable PublicServicePoint listener, int qualifier) {
        this.buffers = buffers;
        this.sync = sync;
        this.listener = listener;
        this.qualifier = qualifier;
    }

    static ExtraConnections ofServer(Buffers buffers, OutOfBandSync sync) {
        PublicServicePoint listener = Listeners.open(buffers.adapter().createEventDispatcher(REQUEST_BACKLOG), 0);
        return new ExtraConnections(buffers, sync, listener, (int) listener.qualifier());
    }

    static ExtraConnections ofClient(Buffers buffers, OutOfBandSync sync, int qualifier) {
        return new ExtraConnections(buffers, sync, null, qualifier);
    }

    int qualifier() {
        return qualifier;
    }

    /** Makes idle connections. Each has a receive posted, as a connection in real use would. */
    void openIdle(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            buffers.postReceive(open(buffers.events), 0);
        }
    }

    /** Creates an endpoint, connects or accepts, and waits until the connection is established. */
    Endpoint open(EventDispatcher events) throws InterruptedException {
        Endpoint endpoint = buffers.newEndpoint(events);
        if (listener == null) {
            endpoint.connect(sync.serverAddress(), qualifier, OutOfBandSync.CONNECT_TIMEOUT);
        } else {
            sync.await(listener.dispatcher()).request().accept(endpoint);
        }
        expect(events, EventType.ESTABLISHED);
        return endpoint;
    }

    void expect(EventDispatcher events, EventType type) throws InterruptedException {
        Event event = sync.await(events);
        if (event.type() != type) {
            throw new CommandException("an additional connection got " + Text.describe(event) + " instead of " + type);
        }
    }
}
