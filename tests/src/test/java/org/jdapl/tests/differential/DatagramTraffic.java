package org.jdapl.tests.differential;

import static org.jdapl.dat.Operation.SEND;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Endpoint;
import org.jdapl.tests.support.Datagrams;

/** Steps that send datagrams. */
final class DatagramTraffic {
    /** The least MTU of a device that the scripts run on. */
    private static final int MTU = 1024;

    private static final int HEADER = Endpoint.DATAGRAM_HEADER_BYTES;

    private DatagramTraffic() {}

    /**
     * Sends datagrams. A datagram that is dropped is followed by another that arrives, since nothing reports a drop.
     */
    static void send(ScriptFixture fixture, End end) {
        SeededRandom random = fixture.random;
        Inbox inbox = end.peer.inbox;
        Requests requests = new Requests(fixture, end);
        List<Request> datagrams = new ArrayList<>();
        int places = random.between(2, end.options.requestDepth());
        while (datagrams.size() + 2 <= places && requests.provideReceive() && inbox.spareLength() >= HEADER) {
            int room = inbox.promise() - HEADER;
            if (room < MTU && !end.peer.sharesReceives() && random.oneIn(3)) {
                Request tooLong = requests.withMemory(SEND, random.between(room + 1, MTU));
                if (Range.lengthOf(tooLong.local) > room) {
                    fixture.transcript.cover(Feature.DATAGRAM_TOO_LONG_FOR_ITS_RECEIVE);
                    datagrams.add(tooLong);
                }
            }
            datagrams.add(requests.withMemory(SEND, Math.min(MTU, random.oneIn(3) ? room : random.between(0, room))));
        }
        datagrams.forEach(datagram -> datagram.destination = end.addressHandle());
        fixture.postEitherWay(end, datagrams);
    }

    /** Sends a datagram that is too long for a shared receive, which fails, and restarts its endpoint. */
    static void overrunSharedReceive(ScriptFixture fixture, End end) {
        Inbox inbox = end.peer.inbox;
        Requests requests = new Requests(fixture, end);
        if (!end.peer.sharesReceives() || !requests.provideReceive()) {
            return;
        }
        int room = inbox.spareLength() - HEADER;
        Request datagram = requests.withMemory(SEND, Math.min(MTU, Math.max(0, room + fixture.random.between(1, 8))));
        if (Range.lengthOf(datagram.local) > room) {
            datagram.destination = end.addressHandle();
            fixture.post(end, datagram);
            inbox.promise();
            fixture.breaking.add(end.peer);
            fixture.transcript.cover(Feature.DATAGRAM_TOO_LONG_FOR_A_SHARED_RECEIVE);
        }
    }

    /** Sends to an endpoint that never has a receive, since a later receive might yet catch the datagram. */
    static void sendWithoutReceive(ScriptFixture fixture, End end) {
        Endpoint withoutReceives = Datagrams.use(end.peer.party.testEndpoint);
        try (AddressHandle peer = end.party.testEndpoint.zone().createAddressHandle(withoutReceives.localAddress())) {
            Request datagram = new Requests(fixture, end).withMemory(SEND, fixture.random.between(0, MTU));
            datagram.destination = peer;
            fixture.post(end, datagram);
            fixture.transcript.cover(Feature.DATAGRAM_WITH_NO_RECEIVE);
        }
    }
}
