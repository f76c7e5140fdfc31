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

/**
 * The address resolution that starts the datagram test. Each side makes one connect for each endpoint, and accepts as
 * many requests.
 */
final class UdAddressExchange {
    private static final int C_CLIENT_QUALIFIER = 31_111;

    private final DtestxResources resources;
    private final Mode mode;
    private final List<Endpoint> endpoints;
    private final OutOfBandSync sync;
    private final DtestxRole role;

    private final Map<Integer, AddressHandle> handles = new HashMap<>();
    private Optional<DtestxPrivateData> peer = Optional.empty();
    private int resolved;

    UdAddressExchange(DtestxResources resources, List<Endpoint> endpoints, OutOfBandSync sync, DtestxRole role) {
        this.resources = resources;
        this.mode = resources.mode;
        this.endpoints = endpoints;
        this.sync = sync;
        this.role = role;
    }

    /**
     * Returns the index of the endpoint from which a side makes the connect with this number, and later sends the
     * datagram.
     */
    static int origin(Mode mode, DtestxRole role, int connect) {
        return mode.spread() && role == DtestxRole.CLIENT ? connect : 0;
    }

    /** Returns the index of the endpoint to which a connect of either side leads. */
    static int destination(Mode mode, int connect) {
        return mode.spread() ? connect : 0;
    }

    void run(DtestxReport report) throws InterruptedException {
        try (ServicePoint listener = listen(report)) {
            DtestxPrivateData ownData = resources.privateData(listener.qualifier());
            if (role == DtestxRole.SERVER) {
                sync.publishAddress(listener);
                connectAsServer(sync.receiveClientAddress(), ownData);
            } else {
                sync.sendClientAddress(resources.adapter());
                connectAsClient(sync.serverAddress(), ownData);
            }
            while (resolved < 2 * mode.endpoints()) {
                handleEvent(resources.awaitConnectionEvent(), ownData);
            }
        }
    }

    /** Returns the address handle of one of the peer's endpoints. */
    AddressHandle handle(int index) {
        AddressHandle handle = handles.get(index);
        if (handle == null) {
            throw new CommandException("the address of the peer's endpoint " + index
                    + " is unknown, because the peer accepted no connect on that endpoint");
        }
        return handle;
    }

    /** Returns the peer's private data, which is empty for a C peer. */
    Optional<DtestxPrivateData> peer() {
        return peer;
    }

    private ServicePoint listen(DtestxReport report) {
        if (role == DtestxRole.SERVER) {
            return Listeners.open(resources.connections, sync.qualifier());
        }
        // Only a server on C's qualifier can be C's program. A jdapl server reads our qualifier from the private data.
        ServicePoint listener = Listeners.open(
                resources.connections, sync.qualifier() == DtestxOptions.DEFAULT_QUALIFIER ? C_CLIENT_QUALIFIER : 0);
        report.say("Client listens on qualifier " + listener.qualifier());
        return listener;
    }

    /** The server waits for the client's first request, which shows that the client listens, and on which qualifier. */
    private void connectAsServer(IaAddress client, DtestxPrivateData ownData) throws InterruptedException {
        handleEvent(resources.awaitConnectionEvent(), ownData);
        int qualifier = peer.map(DtestxPrivateData::qualifier).orElse(C_CLIENT_QUALIFIER);
        for (int i = 0; i < mode.endpoints(); i++) {
            connect(i, client, qualifier, ownData);
        }
    }

    /**
     * The client makes its first connect alone and retries it, because C's server listens only after the address
     * records have been exchanged.
     */
    private void connectAsClient(IaAddress server, DtestxPrivateData ownData) throws InterruptedException {
        connect(0, server, sync.qualifier(), ownData);
        while (handles.isEmpty()) {
            Event event = resources.awaitConnectionEvent();
            if (sync.pauseForRetry(event)) {
                connect(0, server, sync.qualifier(), ownData);
            } else {
                handleEvent(event, ownData);
            }
        }
        for (int i = 1; i < mode.endpoints(); i++) {
            connect(i, server, sync.qualifier(), ownData);
        }
    }

    private void connect(int number, IaAddress address, int qualifier, DtestxPrivateData ownData) {
        endpoints
                .get(origin(mode, role, number))
                .connect(address, qualifier, DtestxResources.TIMEOUT, ownData.toPrivateData(destination(mode, number)));
    }

    private void handleEvent(Event event, DtestxPrivateData ownData) {
        switch (event.type()) {
            case CONNECTION_REQUEST -> peer = ownData.accept(event.request(), endpoints);
            case LISTENER_RESOLVED -> {
                if (handles.putIfAbsent(ownData.indexIn(event.privateData()), event.addressHandle()) != null) {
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
