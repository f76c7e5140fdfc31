package org.jdapl.tools.dtestsrq;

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
import org.jdapl.tools.common.Connections;
import org.jdapl.tools.common.Failure;
import org.jdapl.tools.common.Index;
import org.jdapl.tools.common.Meeting;

/** Opens the links of one side. The private data of a request is the index of its link, and the accept echoes it. */
final class Handshakes {
    private static final long RETRY_MILLIS = 50;

    private final Resources resources;
    private final Connections connections;
    private final Waiter waiter;
    private final Flags flags;
    private final Map<Integer, Link> links = new TreeMap<>();

    Handshakes(Resources resources, Connections connections, Waiter waiter, Flags flags) {
        this.resources = resources;
        this.connections = connections;
        this.waiter = waiter;
        this.flags = flags;
    }

    /** Waits for a client without limit, accepts its requests, and stops listening. */
    List<Link> acceptAll(EventDispatcher requests) throws InterruptedException {
        BitSet accepted = new BitSet();
        while (accepted.cardinality() < flags.connections) {
            Event event = accepted.isEmpty()
                    ? requests.await(ChronoUnit.FOREVER.getDuration()).orElseThrow()
                    : waiter.next(requests);
            ConnectionRequest request = event.request();
            int index = Connections.vet(request, flags.serviceType(), this::indexIn);
            if (accepted.get(index)) {
                throw new Failure("connection " + index + " was asked for twice; is there a second client?");
            }
            accepted.set(index);
            request.accept(resources.endpoint(index), Index.toPrivateData(index));
        }
        requests.close();
        for (int i = 0; i < flags.connections; i++) {
            Event opened = connections.awaitOpened();
            if (flags.datagrams) {
                add(opened);
            } else {
                links.put(i, new Link(i, resources.endpoint(i), null));
            }
        }
        return List.copyOf(links.values());
    }

    List<Link> connectAll(IaAddress server, long qualifier) throws InterruptedException {
        add(connections.opened(reach(server, qualifier)));
        for (int index = 1; index < flags.connections; index++) {
            resources.endpoint(index).connect(server, qualifier, Meeting.CONNECT_TIMEOUT, Index.toPrivateData(index));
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
            endpoint.connect(server, qualifier, Meeting.CONNECT_TIMEOUT, Index.toPrivateData(0));
            Event outcome = waiter.next(resources.connections);
            if (outcome.type() != EventType.NON_PEER_REJECTED && outcome.type() != EventType.UNREACHABLE) {
                return outcome;
            }
            if (System.nanoTime() - start > flags.timeout().toNanos()) {
                throw new Failure(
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
            throw new Failure("the peer's private data names connection " + index + ", which is another one");
        }
        links.put(index, new Link(index, opened.endpoint(), flags.datagrams ? opened.addressHandle() : null));
    }

    private int indexIn(byte[] privateData) {
        return Index.in(privateData, flags.connections);
    }
}
