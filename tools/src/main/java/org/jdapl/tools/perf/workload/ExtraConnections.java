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

/** Makes connections beside the test's own, through a second service point of the server's. */
final class ExtraConnections {
    private static final int REQUEST_BACKLOG = 8;

    private final Buffers buffers;
    private final OutOfBandSync meeting;
    private final @Nullable PublicServicePoint listener;
    private final int qualifier;

    private ExtraConnections(
            Buffers buffers, OutOfBandSync meeting, @Nullable PublicServicePoint listener, int qualifier) {
        this.buffers = buffers;
        this.meeting = meeting;
        this.listener = listener;
        this.qualifier = qualifier;
    }

    static ExtraConnections ofServer(Buffers buffers, OutOfBandSync meeting) {
        PublicServicePoint listener = Listeners.open(buffers.zone.adapter().createEventDispatcher(REQUEST_BACKLOG), 0);
        return new ExtraConnections(buffers, meeting, listener, (int) listener.qualifier());
    }

    static ExtraConnections ofClient(Buffers buffers, OutOfBandSync meeting, int qualifier) {
        return new ExtraConnections(buffers, meeting, null, qualifier);
    }

    int qualifier() {
        return qualifier;
    }

    /** Makes the plan's idle connections. Each has a receive posted, as one that might be used would. */
    void openIdle() throws InterruptedException {
        for (int i = 0; i < buffers.plan.idle(); i++) {
            buffers.postReceive(open(buffers.events), 0);
        }
    }

    /** Creates an endpoint, connects or accepts, and waits until the connection stands. */
    Endpoint open(EventDispatcher events) throws InterruptedException {
        Endpoint endpoint = buffers.zone.createEndpoint(events);
        if (listener == null) {
            endpoint.connect(meeting.serverAddress(), qualifier, OutOfBandSync.CONNECT_TIMEOUT);
        } else {
            meeting.await(listener.dispatcher()).request().accept(endpoint);
        }
        expect(events, EventType.ESTABLISHED);
        return endpoint;
    }

    void expect(EventDispatcher events, EventType type) throws InterruptedException {
        Event event = meeting.await(events);
        if (event.type() != type) {
            throw new CommandException("a further connection got " + Text.describe(event) + " instead of " + type);
        }
    }
}
