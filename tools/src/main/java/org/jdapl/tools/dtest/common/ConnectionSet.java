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

/** Follows many connections, whose events share a dispatcher, from their start to their end. */
public final class ConnectionSet {
    /** C's servers count events without a look at their type, so no disconnect may overtake the last confirmation. */
    private static final Duration SETTLING = Duration.ofMillis(250);

    private final EventDispatcher events;
    private final Wait wait;
    private final boolean server;
    private final ServiceType type;
    private final Set<Endpoint> standing = new LinkedHashSet<>();

    public ConnectionSet(EventDispatcher events, Wait wait, boolean server, ServiceType type) {
        this.events = events;
        this.wait = wait;
        this.server = server;
        this.type = type;
    }

    /** In the server: returns what a check makes of a request. If it fails, the client is rejected and so hears of it. */
    public static <T> T vet(ConnectionRequest request, ServiceType type, Function<byte[], T> privateDataCheck) {
        try {
            if (request.serviceType() != type) {
                throw new CommandException("the client has " + request.serviceType() + " endpoints, and this side "
                        + type + " ones; give both sides the same flags");
            }
            return privateDataCheck.apply(request.privateData());
        } catch (CommandException unsuitable) {
            request.reject();
            throw unsuitable;
        }
    }

    /** Explains the outcome of a connect that is no success. */
    public static CommandException cannotConnect(Event outcome) {
        return new CommandException("cannot connect: " + Text.describe(outcome)
                + (outcome.type() == EventType.PEER_REJECTED ? "; do both sides have the same flags?" : ""));
    }

    /** Waits until one more connection stands, or for datagrams until one more address is resolved. */
    public Event awaitOpened() throws InterruptedException {
        Event event = wait.next(events);
        // The client may start to disconnect before the server has heard that the last connection stands.
        while (server && event.type() == EventType.DISCONNECTED && standing.remove(event.endpoint())) {
            event = wait.next(events);
        }
        return opened(event);
    }

    /** Takes note of the outcome of a connect or an accept, and fails unless it is success. */
    public Event opened(Event outcome) {
        if (outcome.type() != success()) {
            if (standing.contains(outcome.endpoint())) {
                throw CommandException.endedEarly(outcome);
            }
            throw server
                    ? new CommandException("cannot accept the client: " + Text.describe(outcome))
                    : cannotConnect(outcome);
        }
        if (type == ServiceType.RELIABLE && !standing.add(outcome.endpoint())) {
            throw new CommandException(outcome.endpoint() + " was connected twice");
        }
        return outcome;
    }

    /** Ends a test that went well: the client disconnects all, and both sides wait to hear of each. */
    public void part() throws InterruptedException {
        if (!server && !standing.isEmpty()) {
            Optional<Event> early = events.await(SETTLING);
            if (early.isPresent()) {
                throw CommandException.endedEarly(early.get());
            }
            standing.forEach(Endpoint::disconnect);
        }
        while (!standing.isEmpty()) {
            Event end = wait.next(events);
            if (end.type() != EventType.DISCONNECTED || !standing.remove(end.endpoint())) {
                throw new CommandException("a connection did not end in good order: " + Text.describe(end));
            }
        }
    }

    private EventType success() {
        if (type == ServiceType.RELIABLE) {
            return EventType.ESTABLISHED;
        }
        return server ? EventType.REQUESTER_RESOLVED : EventType.LISTENER_RESOLVED;
    }

    /** A test's way to wait. */
    @FunctionalInterface
    public interface Wait {
        /** Returns the next event, or fails when none can be expected any more. */
        Event next(EventDispatcher dispatcher) throws InterruptedException;
    }
}
