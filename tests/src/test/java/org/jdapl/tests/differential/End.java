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
    private AddressHandle wayToPeer;

    End(Party party, int number, ServiceType type, SeededRandom dice) {
        this.party = party;
        name = party.toString() + number;
        boolean shares = dice.oneIn(3);
        options = EndpointOptions.builder(party.side.events())
                .serviceType(type)
                .requestDepth(dice.between(2, 8))
                .receiveDepth(dice.between(1, 6))
                .maxSegments(dice.between(1, 4))
                .rdmaReadsIn(dice.oneIn(12) ? 0 : dice.between(1, 4))
                .rdmaReadsOut(dice.oneIn(12) ? 0 : dice.between(1, 4))
                .unsignalled(dice.oneIn(2))
                .solicitedWait(dice.oneIn(4))
                .sharedReceiveQueue(shares ? party.sharedQueue : null)
                .build();
        endpoint = party.side.zone().createEndpoint(options);
        inbox = shares ? party.sharedInbox : new Inbox(name, party, options.maxSegments(), endpoint::postReceive);
        window = new Window(party.hasWindows ? party.side.zone().createMemoryWindow() : null);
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
    AddressHandle wayToPeer() {
        if (wayToPeer == null) {
            wayToPeer = party.side.zone().createAddressHandle(peer.endpoint.localAddress());
        }
        return wayToPeer;
    }

    @Override
    public String toString() {
        return name;
    }
}
