package org.jdapl.tools.dtest.srq;

import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.dtest.common.EndpointIndex;
import org.jdapl.tools.pair.EventWaiter;
import org.jdapl.tools.pair.OutOfBandSync;

/**
 * Establishes the connections of one side. The private data of a request is the connection's index, and the accept
 * echoes the index.
 */
final class SrqConnectPhase {
    private static final long RETRY_MILLIS = 50;

    private final DtestsrqResources resources;
    private final ConnectionSet connectionSet;
    private final EventWaiter waiter;
    private final DtestsrqOptions options;
    private final Map<Integer, SrqConnection> byIndex = new TreeMap<>();

    SrqConnectPhase(
            DtestsrqResources resources, ConnectionSet connections, EventWaiter waiter, DtestsrqOptions options) {
        this.resources = resources;
        this.connectionSet = connections;
        this.waiter = waiter;
        this.options = options;
    }

    /** Waits for a client without a timeout, accepts its requests, and stops listening. */
    List<SrqConnection> acceptAll(EventDispatcher requests) throws InterruptedException {
        BitSet accepted = new BitSet();
        while (accepted.cardinality() < options.connections) {
            Event event = accepted.isEmpty()
                    ? requests.await(ChronoUnit.FOREVER.getDuration()).orElseThrow()
                    : waiter.next(requests, "a connection request");
            ConnectionRequest request = event.request();
            int index = ConnectionSet.validateRequest(request, options.serviceType(), this::indexIn);
            if (accepted.get(index)) {
                throw new CommandException("the client requested connection " + index + " twice");
            }
            accepted.set(index);
            request.accept(resources.endpoint(index), EndpointIndex.toPrivateData(index));
        }
        requests.close();
        for (int i = 0; i < options.connections; i++) {
            Event opened = connectionSet.awaitOpened();
            if (options.datagrams) {
                add(opened);
            } else {
                byIndex.put(i, new SrqConnection(i, resources.endpoint(i), null));
            }
        }
        return List.copyOf(byIndex.values());
    }

    List<SrqConnection> connectAll(IaAddress server, long qualifier) throws InterruptedException {
        add(connectionSet.opened(connectFirst(server, qualifier)));
        for (int index = 1; index < options.connections; index++) {
            resources
                    .endpoint(index)
                    .connect(server, qualifier, OutOfBandSync.CONNECT_TIMEOUT, EndpointIndex.toPrivateData(index));
        }
        while (byIndex.size() < options.connections) {
            add(connectionSet.awaitOpened());
        }
        return List.copyOf(byIndex.values());
    }

    /** Makes the first connect, retries while the server does not exist yet, and returns the outcome. */
    private Event connectFirst(IaAddress server, long qualifier) throws InterruptedException {
        Endpoint endpoint = resources.endpoint(0);
        long start = System.nanoTime();
        while (true) {
            endpoint.connect(server, qualifier, OutOfBandSync.CONNECT_TIMEOUT, EndpointIndex.toPrivateData(0));
            Event outcome = waiter.next(resources.connections, "the server's answer");
            if (outcome.type() != EventType.NON_PEER_REJECTED && outcome.type() != EventType.UNREACHABLE) {
                return outcome;
            }
            if (System.nanoTime() - start > options.timeout().toNanos()) {
                throw new CommandException(
                        "cannot reach a server at " + server + ", qualifier " + qualifier + ": " + outcome.reason());
            }
            if (!options.datagrams) {
                endpoint.reset();
            }
            Thread.sleep(RETRY_MILLIS);
        }
    }

    private void add(Event opened) {
        int index = indexIn(opened.privateData());
        if (!opened.endpoint().equals(resources.endpoint(index)) || byIndex.containsKey(index)) {
            throw new CommandException("the peer's private data names connection " + index
                    + ", which belongs to another endpoint or is already established");
        }
        byIndex.put(
                index, new SrqConnection(index, opened.endpoint(), options.datagrams ? opened.addressHandle() : null));
    }

    private int indexIn(byte[] privateData) {
        return EndpointIndex.in(privateData, options.connections);
    }
}
