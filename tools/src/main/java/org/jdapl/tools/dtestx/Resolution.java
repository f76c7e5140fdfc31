package org.jdapl.tools.dtestx;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.common.Connections;
import org.jdapl.tools.common.Failure;
import org.jdapl.tools.common.Listeners;
import org.jdapl.tools.common.Meeting;

/** The opening of the datagram test: each side makes one connect for each endpoint, and accepts as many. */
final class Resolution {
    private static final int C_CLIENT_QUALIFIER = 31_111;

    private final Resources resources;
    private final Mode mode;
    private final List<Endpoint> endpoints;
    private final Meeting meeting;
    private final Role role;
    private final Waits waits;
    private final Map<Integer, AddressHandle> handles = new HashMap<>();
    private Optional<Greeting> peer = Optional.empty();
    private int resolved;

    Resolution(Resources resources, List<Endpoint> endpoints, Meeting meeting, Role role, Waits waits) {
        this.resources = resources;
        this.mode = resources.mode;
        this.endpoints = endpoints;
        this.meeting = meeting;
        this.role = role;
        this.waits = waits;
    }

    /** Returns the endpoint of a side from which its connect of this number, and then its datagram, leaves. */
    static int origin(Mode mode, Role role, int connect) {
        return mode.spread() && role == Role.CLIENT ? connect : 0;
    }

    /** Returns the index of the endpoint to which a connect of either side leads. */
    static int destination(Mode mode, int connect) {
        return mode.spread() ? connect : 0;
    }

    void run(Report report) throws InterruptedException {
        try (ServicePoint listener = listen(report)) {
            Greeting greeting = resources.greeting(listener.qualifier());
            if (role == Role.SERVER) {
                meeting.invite(listener);
                serve(meeting.awaitAnswer(), greeting);
            } else {
                meeting.answer(resources.adapter);
                call(meeting.serverAddress(), greeting);
            }
            while (resolved < 2 * mode.endpoints()) {
                take(waits.connectionEvent(), greeting);
            }
        }
    }

    /** Returns the way to an endpoint of the peer's. */
    AddressHandle handle(int index) {
        AddressHandle handle = handles.get(index);
        if (handle == null) {
            throw new Failure("no accept of the peer's named its endpoint " + index);
        }
        return handle;
    }

    /** Returns the peer's greeting, unless it is C. */
    Optional<Greeting> peer() {
        return peer;
    }

    private ServicePoint listen(Report report) {
        if (role == Role.SERVER) {
            return Listeners.open(resources.connections, meeting.qualifier());
        }
        // Only a server on C's qualifier can be C. Another reads our qualifier in the greeting.
        ServicePoint listener = Listeners.open(
                resources.connections, meeting.qualifier() == DtestxCommand.QUALIFIER ? C_CLIENT_QUALIFIER : 0);
        report.say("Client listens on qualifier " + listener.qualifier());
        return listener;
    }

    /** The client's first request shows that it listens, and where. */
    private void serve(IaAddress client, Greeting greeting) throws InterruptedException {
        take(waits.connectionEvent(), greeting);
        int qualifier = peer.map(Greeting::qualifier).orElse(C_CLIENT_QUALIFIER);
        for (int i = 0; i < mode.endpoints(); i++) {
            connect(i, client, qualifier, greeting);
        }
    }

    /** The first connect goes alone, and again if it is refused: C's server listens only after the records. */
    private void call(IaAddress server, Greeting greeting) throws InterruptedException {
        connect(0, server, meeting.qualifier(), greeting);
        while (handles.isEmpty()) {
            Event event = waits.connectionEvent();
            if (meeting.pauseForRetry(event)) {
                connect(0, server, meeting.qualifier(), greeting);
            } else {
                take(event, greeting);
            }
        }
        for (int i = 1; i < mode.endpoints(); i++) {
            connect(i, server, meeting.qualifier(), greeting);
        }
    }

    private void connect(int number, IaAddress address, int qualifier, Greeting greeting) {
        endpoints
                .get(origin(mode, role, number))
                .connect(address, qualifier, Waits.LIMIT, greeting.toPrivateData(destination(mode, number)));
    }

    private void take(Event event, Greeting greeting) {
        switch (event.type()) {
            case CONNECTION_REQUEST -> peer = greeting.accept(event.request(), endpoints);
            case LISTENER_RESOLVED -> {
                if (handles.putIfAbsent(greeting.indexIn(event.privateData()), event.addressHandle()) != null) {
                    event.addressHandle().close();
                }
                resolved++;
            }
            case REQUESTER_RESOLVED -> {
                event.addressHandle().close();
                resolved++;
            }
            default -> throw Connections.cannotConnect(event);
        }
    }
}
