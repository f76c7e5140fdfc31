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

    /** Sends datagrams. One that is dropped is followed by one that arrives, since nothing reports a drop. */
    static void send(ScriptFixture stage, End end) {
        SeededRandom dice = stage.dice;
        Inbox inbox = end.peer.inbox;
        Requests requests = new Requests(stage, end);
        List<Request> datagrams = new ArrayList<>();
        int places = dice.between(2, end.options.requestDepth());
        while (datagrams.size() + 2 <= places && requests.provideReceive() && inbox.spareLength() >= HEADER) {
            int room = inbox.promise() - HEADER;
            if (room < MTU && !end.peer.sharesReceives() && dice.oneIn(3)) {
                Request tooLong = requests.withMemory(SEND, dice.between(room + 1, MTU));
                if (Range.lengthOf(tooLong.local) > room) {
                    stage.transcript.cover(Feature.DATAGRAM_TOO_LONG_FOR_ITS_RECEIVE);
                    datagrams.add(tooLong);
                }
            }
            datagrams.add(requests.withMemory(SEND, Math.min(MTU, dice.oneIn(3) ? room : dice.between(0, room))));
        }
        datagrams.forEach(datagram -> datagram.destination = end.wayToPeer());
        stage.postEitherWay(end, datagrams);
    }

    /** Sends a datagram that is too long for a shared receive, which fails, and restarts its endpoint. */
    static void overrunSharedReceive(ScriptFixture stage, End end) {
        Inbox inbox = end.peer.inbox;
        Requests requests = new Requests(stage, end);
        if (!end.peer.sharesReceives() || !requests.provideReceive()) {
            return;
        }
        int room = inbox.spareLength() - HEADER;
        Request datagram = requests.withMemory(SEND, Math.min(MTU, Math.max(0, room + stage.dice.between(1, 8))));
        if (Range.lengthOf(datagram.local) > room) {
            datagram.destination = end.wayToPeer();
            stage.post(end, datagram);
            inbox.promise();
            stage.breaking.add(end.peer);
            stage.transcript.cover(Feature.DATAGRAM_TOO_LONG_FOR_A_SHARED_RECEIVE);
        }
    }

    /** Sends to an endpoint that never has a receive, since a later receive might yet catch the datagram. */
    static void sendInVain(ScriptFixture stage, End end) {
        Endpoint deaf = Datagrams.use(end.peer.party.side);
        try (AddressHandle peer = end.party.side.zone().createAddressHandle(deaf.localAddress())) {
            Request datagram = new Requests(stage, end).withMemory(SEND, stage.dice.between(0, MTU));
            datagram.destination = peer;
            stage.post(end, datagram);
            stage.transcript.cover(Feature.DATAGRAM_WITH_NO_RECEIVE);
        }
    }
}
