package org.jdapl.tools.dtest.ext;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Counters;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.Operation;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dtest.common.AbstractResources;
import org.jdapl.tools.dtest.common.PeerChecks;
import org.jdapl.tools.dtest.common.SetupTimings;
import org.jdapl.tools.pair.EventWaiter;

/** The dispatchers and the endpoints of one side of dtestx, and the checked waits on those dispatchers. */
final class DtestxResources extends AbstractResources {
    /** The limit for each connect and each wait. */
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** Each endpoint gets a request from the peer, the outcome of its accept, and the outcome of its own connect. */
    private static final int CONNECTION_EVENTS = 3;

    private static final int REQUEST_DEPTH = 8;

    final Mode mode;

    /** The dispatcher for connection events and connection requests. */
    final EventDispatcher connections;

    private final EventDispatcher requests;
    private final EventDispatcher receives;
    private final EventWaiter waiter;
    private final DtestxReport report;
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final Counters initialCounters;

    DtestxResources(InterfaceAdapter adapter, Mode mode, EventWaiter.LivenessCheck liveness, DtestxReport report) {
        super(adapter, new SetupTimings());
        this.mode = mode;
        this.report = report;
        waiter = EventWaiter.blocking(liveness)
                .withTimeout(
                        TIMEOUT, awaited -> "timed out after " + TIMEOUT.toSeconds() + " s waiting for " + awaited);
        initialCounters = adapter.counters();
        requests = createDispatcher(REQUEST_DEPTH);
        receives = createDispatcher(mode.endpoints());
        connections = createDispatcher(CONNECTION_EVENTS * mode.endpoints());
    }

    Endpoint newEndpoint(int receiveDepth) {
        Endpoint endpoint = createEndpoint(EndpointOptions.builder(connections)
                .requestDispatcher(requests)
                .receiveDispatcher(receives)
                .serviceType(mode.serviceType())
                .requestDepth(REQUEST_DEPTH)
                .receiveDepth(receiveDepth)
                .maxSegments(1)
                .build());
        endpoints.add(endpoint);
        return endpoint;
    }

    DtestxPrivateData privateData(long qualifier) {
        return new DtestxPrivateData((int) qualifier, adapter().attributes().mtu(), mode);
    }

    Event awaitConnectionEvent() throws InterruptedException {
        Event event = waiter.next(connections, "a connection event");
        report.trace("Got " + Text.describe(event));
        return event;
    }

    Event awaitConnectionEvent(EventType expected) throws InterruptedException {
        Event event = awaitConnectionEvent();
        if (event.type() != expected) {
            throw new CommandException("expected " + expected + ", but got " + Text.describe(event));
        }
        return event;
    }

    /** Sleeps for a time, and fails if the connection ends meanwhile. */
    void stayConnected(Duration time) throws InterruptedException {
        Optional<Event> end = connections.await(time);
        if (end.isPresent()) {
            throw CommandException.endedEarly(end.get());
        }
    }

    void awaitRequest(Operation operation, long length) throws InterruptedException {
        awaitCompletion(requests, operation, length);
    }

    Event awaitReceive(Operation operation, long length) throws InterruptedException {
        return awaitCompletion(receives, operation, length);
    }

    void printCounters() {
        report.counters("IA", adapter().counters().since(initialCounters));
        for (int i = 0; i < endpoints.size(); i++) {
            report.counters("EP[" + i + "]", endpoints.get(i).counters());
        }
        report.counters("REQ_EVD", requests.counters());
        report.counters("RCV_EVD", receives.counters());
        report.counters("CONN_EVD", connections.counters());
    }

    private Event awaitCompletion(EventDispatcher dispatcher, Operation operation, long length)
            throws InterruptedException {
        Event event = waiter.next(dispatcher, "a " + operation);
        if (event.status() == CompletionStatus.FLUSHED) {
            throw CommandException.endedEarly(awaitConnectionEvent());
        }
        if (event.status() != CompletionStatus.SUCCESS) {
            throw CommandException.ofSizedTest(event);
        }
        PeerChecks.requireCompletion(event, operation, length, "both sides need the same flags");
        report.trace(operation + " completed, " + length + " bytes");
        return event;
    }
}
