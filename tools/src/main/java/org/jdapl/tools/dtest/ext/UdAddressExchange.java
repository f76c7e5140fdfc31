package org.jdapl.tools.dtest.ext;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.pair.Listeners;
import org.jdapl.tools.pair.OutOfBandSync;

/** The opening of the datagram test: each side makes one connect for each endpoint, and accepts as many. */
final class UdAddressExchange {
    private static final int C_CLIENT_QUALIFIER = 31_111;

    private final DtestxResources resources;
    private final Mode mode;
    private final List<Endpoint> endpoints;
    private final OutOfBandSync meeting;
    private final DtestxRole role;
    private final DtestxWaits waits;
    private final Map<Integer, AddressHandle> handles = new HashMap<>();
    private Optional<DtestxPrivateData> peer = Optional.empty();
    private int resolved;

    UdAddressExchange(
            DtestxResources resources,
            List<Endpoint> endpoints,
            OutOfBandSync meeting,
            DtestxRole role,
            DtestxWaits waits) {
        this.resources = resources;
        this.mode = resources.mode;
        this.endpoints = endpoints;
        this.meeting = meeting;
        this.role = role;
        this.waits = waits;
    }

    /** Returns the endpoint of a side from which its connect of this number, and then its datagram, leaves. */
    static int origin(Mode mode, DtestxRole role, int connect) {
        return mode.spread() && role == DtestxRole.CLIENT ? connect : 0;
    }

    /** Returns the index of the endpoint to which a connect of either side leads. */
    static int destination(Mode mode, int connect) {
        return mode.spread() ? connect : 0;
    }

    void run(DtestxReport report) throws InterruptedException {
        try (ServicePoint listener = listen(report)) {
            DtestxPrivateData greeting = resources.greeting(listener.qualifier());
            if (role == DtestxRole.SERVER) {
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
            throw new CommandException("no accept of the peer's named its endpoint " + index);
        }
        return handle;
    }

    /** Returns the peer's greeting, unless it is C. */
    Optional<DtestxPrivateData> peer() {
        return peer;
    }

    private ServicePoint listen(DtestxReport report) {
        if (role == DtestxRole.SERVER) {
            return Listeners.open(resources.connections, meeting.qualifier());
        }
        // Only a server on C's qualifier can be C. Another reads our qualifier in the greeting.
        ServicePoint listener = Listeners.open(
                resources.connections, meeting.qualifier() == DtestxCommand.QUALIFIER ? C_CLIENT_QUALIFIER : 0);
        report.say("Client listens on qualifier " + listener.qualifier());
        return listener;
    }

    /** The client's first request shows that it listens, and where. */
    private void serve(IaAddress client, DtestxPrivateData greeting) throws InterruptedException {
        take(waits.connectionEvent(), greeting);
        int qualifier = peer.map(DtestxPrivateData::qualifier).orElse(C_CLIENT_QUALIFIER);
        for (int i = 0; i < mode.endpoints(); i++) {
            connect(i, client, qualifier, greeting);
        }
    }

    /** The first connect goes alone, and again if it is refused: C's server listens only after the records. */
    private void call(IaAddress server, DtestxPrivateData greeting) throws InterruptedException {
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

    private void connect(int number, IaAddress address, int qualifier, DtestxPrivateData greeting) {
        endpoints
                .get(origin(mode, role, number))
                .connect(address, qualifier, DtestxWaits.LIMIT, greeting.toPrivateData(destination(mode, number)));
    }

    private void take(Event event, DtestxPrivateData greeting) {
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
            default -> throw ConnectionSet.cannotConnect(event);
        }
    }
}
