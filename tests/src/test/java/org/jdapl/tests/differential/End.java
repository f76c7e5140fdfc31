package org.jdapl.tests.differential;

import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.ServiceType;

/** An endpoint with options that are left to chance, and what a script remembers of it. */
final class End {
    final Party party;
    final Endpoint endpoint;
    final EndpointOptions options;
    final Inbox inbox;
    final Window window;

    End peer;

    private final String name;
    private AddressHandle addressHandle;

    End(Party party, int number, ServiceType type, SeededRandom random) {
        this.party = party;
        name = party.toString() + number;
        boolean shares = random.oneIn(3);
        options = EndpointOptions.builder(party.testEndpoint.events())
                .serviceType(type)
                .requestDepth(random.between(2, 8))
                .receiveDepth(random.between(1, 6))
                .maxSegments(random.between(1, 4))
                .rdmaReadsIn(random.oneIn(12) ? 0 : random.between(1, 4))
                .rdmaReadsOut(random.oneIn(12) ? 0 : random.between(1, 4))
                .unsignalled(random.oneIn(2))
                .solicitedWait(random.oneIn(4))
                .sharedReceiveQueue(shares ? party.sharedQueue : null)
                .build();
        endpoint = party.testEndpoint.zone().createEndpoint(options);
        inbox = shares ? party.sharedInbox : new Inbox(name, party, options.maxSegments(), endpoint::postReceive);
        window = new Window(party.hasWindows ? party.testEndpoint.zone().createMemoryWindow() : null);
        party.ends.add(this);
        party.transcript.add(name + " is new: " + type + (shares ? ", with shared receives" : ""));
    }

    boolean is(EndpointState state) {
        return endpoint.state() == state;
    }

    boolean isDatagram() {
        return options.serviceType() == ServiceType.DATAGRAM;
    }

    boolean sharesReceives() {
        return options.sharedReceiveQueue().isPresent();
    }

    boolean canRead() {
        return options.rdmaReadsOut() > 0 && peer.options.rdmaReadsIn() > 0;
    }

    /** Returns where a datagram endpoint sends to. */
    AddressHandle addressHandle() {
        if (addressHandle == null) {
            addressHandle = party.testEndpoint.zone().createAddressHandle(peer.endpoint.localAddress());
        }
        return addressHandle;
    }

    @Override
    public String toString() {
        return name;
    }
}
