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
import org.jdapl.tools.pair.OutOfBandSync;

/** Opens the links of one side. The private data of a request is the index of its link, and the accept echoes it. */
final class SrqConnectPhase {
    private static final long RETRY_MILLIS = 50;

    private final DtestsrqResources resources;
    private final ConnectionSet connections;
    private final DtestsrqWaiter waiter;
    private final DtestsrqOptions flags;
    private final Map<Integer, SrqConnection> links = new TreeMap<>();

    SrqConnectPhase(
            DtestsrqResources resources, ConnectionSet connections, DtestsrqWaiter waiter, DtestsrqOptions flags) {
        this.resources = resources;
        this.connections = connections;
        this.waiter = waiter;
        this.flags = flags;
    }

    /** Waits for a client without limit, accepts its requests, and stops listening. */
    List<SrqConnection> acceptAll(EventDispatcher requests) throws InterruptedException {
        BitSet accepted = new BitSet();
        while (accepted.cardinality() < flags.connections) {
            Event event = accepted.isEmpty()
                    ? requests.await(ChronoUnit.FOREVER.getDuration()).orElseThrow()
                    : waiter.next(requests);
            ConnectionRequest request = event.request();
            int index = ConnectionSet.vet(request, flags.serviceType(), this::indexIn);
            if (accepted.get(index)) {
                throw new CommandException("connection " + index + " was asked for twice; is there a second client?");
            }
            accepted.set(index);
            request.accept(resources.endpoint(index), EndpointIndex.toPrivateData(index));
        }
        requests.close();
        for (int i = 0; i < flags.connections; i++) {
            Event opened = connections.awaitOpened();
            if (flags.datagrams) {
                add(opened);
            } else {
                links.put(i, new SrqConnection(i, resources.endpoint(i), null));
            }
        }
        return List.copyOf(links.values());
    }

    List<SrqConnection> connectAll(IaAddress server, long qualifier) throws InterruptedException {
        add(connections.opened(reach(server, qualifier)));
        for (int index = 1; index < flags.connections; index++) {
            resources
                    .endpoint(index)
                    .connect(server, qualifier, OutOfBandSync.CONNECT_TIMEOUT, EndpointIndex.toPrivateData(index));
        }
        while (links.size() < flags.connections) {
            add(connections.awaitOpened());
        }
        return List.copyOf(links.values());
    }

    /** Connects the first link, again and again while the server is not there yet, and returns the outcome. */
    private Event reach(IaAddress server, long qualifier) throws InterruptedException {
        Endpoint endpoint = resources.endpoint(0);
        long start = System.nanoTime();
        while (true) {
            endpoint.connect(server, qualifier, OutOfBandSync.CONNECT_TIMEOUT, EndpointIndex.toPrivateData(0));
            Event outcome = waiter.next(resources.connections);
            if (outcome.type() != EventType.NON_PEER_REJECTED && outcome.type() != EventType.UNREACHABLE) {
                return outcome;
            }
            if (System.nanoTime() - start > flags.timeout().toNanos()) {
                throw new CommandException(
                        "found no server at " + server + ", qualifier " + qualifier + ": " + outcome.reason());
            }
            if (!flags.datagrams) {
                endpoint.reset();
            }
            Thread.sleep(RETRY_MILLIS);
        }
    }

    private void add(Event opened) {
        int index = indexIn(opened.privateData());
        if (!opened.endpoint().equals(resources.endpoint(index)) || links.containsKey(index)) {
            throw new CommandException("the peer's private data names connection " + index + ", which is another one");
        }
        links.put(index, new SrqConnection(index, opened.endpoint(), flags.datagrams ? opened.addressHandle() : null));
    }

    private int indexIn(byte[] privateData) {
        return EndpointIndex.in(privateData, flags.connections);
    }
}
