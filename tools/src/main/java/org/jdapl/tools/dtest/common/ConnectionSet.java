package org.jdapl.tools.dtest.common;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ServiceType;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.pair.EventWaiter;

/** Tracks many connections that share a dispatcher, from their establishment to their disconnection. */
public final class ConnectionSet {
    /**
     * C's servers count events without checking their type, so no disconnect may overtake the last ESTABLISHED event.
     */
    private static final Duration DISCONNECT_DELAY = Duration.ofMillis(250);

    private final EventDispatcher events;
    private final EventWaiter waiter;
    private final boolean server;
    private final ServiceType type;
    private final Set<Endpoint> established = new LinkedHashSet<>();

    public ConnectionSet(EventDispatcher events, EventWaiter waiter, boolean server, ServiceType type) {
        this.events = events;
        this.waiter = waiter;
        this.server = server;
        this.type = type;
    }

    /**
     * Checks a request's service type and private data, and returns the result of the check. If a check fails, the
     * request is rejected, so that the client fails too.
     */
    public static <T> T validateRequest(
            ConnectionRequest request, ServiceType type, Function<byte[], T> privateDataCheck) {
        try {
            if (request.serviceType() != type) {
                throw new CommandException("the client has " + request.serviceType() + " endpoints, but the server has "
                        + type + " endpoints; give both sides the same flags");
            }
            return privateDataCheck.apply(request.privateData());
        } catch (CommandException unsuitable) {
            request.reject();
            throw unsuitable;
        }
    }

    /** Explains the outcome of a failed connect. */
    public static CommandException cannotConnect(Event outcome) {
        return new CommandException("cannot connect: " + Text.describe(outcome)
                + (outcome.type() == EventType.PEER_REJECTED ? "; the server's output says why" : ""));
    }

    /** Waits until one more connection is established, or for datagrams until one more address is resolved. */
    public Event awaitOpened() throws InterruptedException {
        Event event = waiter.next(events);
        // The client may start to disconnect before the server has seen the last connection established.
        while (server && event.type() == EventType.DISCONNECTED && established.remove(event.endpoint())) {
            event = waiter.next(events);
        }
        return opened(event);
    }

    /** Records the outcome of a connect or an accept, and fails unless the outcome is a success. */
    public Event opened(Event outcome) {
        if (outcome.type() != success()) {
            if (established.contains(outcome.endpoint())) {
                throw CommandException.endedEarly(outcome);
            }
            throw server
                    ? new CommandException("cannot accept the client: " + Text.describe(outcome))
                    : cannotConnect(outcome);
        }
        if (type == ServiceType.RELIABLE && !established.add(outcome.endpoint())) {
            throw new CommandException(outcome.endpoint() + " was connected twice");
        }
        return outcome;
    }

    /** Ends a successful test: the client disconnects every endpoint, and both sides wait for each disconnect event. */
    public void disconnect() throws InterruptedException {
        if (!server && !established.isEmpty()) {
            Optional<Event> early = events.await(DISCONNECT_DELAY);
            if (early.isPresent()) {
                throw CommandException.endedEarly(early.get());
            }
            established.forEach(Endpoint::disconnect);
        }
        while (!established.isEmpty()) {
            Event end = waiter.next(events);
            if (end.type() != EventType.DISCONNECTED || !established.remove(end.endpoint())) {
                throw new CommandException("a connection did not disconnect cleanly: " + Text.describe(end));
            }
        }
    }

    private EventType success() {
        if (type == ServiceType.RELIABLE) {
            return EventType.ESTABLISHED;
        }
        return server ? EventType.REQUESTER_RESOLVED : EventType.LISTENER_RESOLVED;
    }
}
