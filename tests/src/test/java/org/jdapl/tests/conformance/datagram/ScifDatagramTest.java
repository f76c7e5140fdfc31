package org.jdapl.tests.conformance.datagram;

import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;

import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Endpoint;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Datagrams;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** What only scif0 promises of datagrams, since a network may lose any. */
public final class ScifDatagramTest extends OneProcessCase {
    @Factory(dataProvider = "scifEntries")
    public ScifDatagramTest(String entry) {
        super(entry);
    }

    @Test
    public void burstThatHasItsReceivesArrivesWhole() {
        int count = 1000;
        int size = attributes().mtu();
        Datagrams.use(local);
        Datagrams.use(remote, options -> options.receiveDepth(count));
        AddressHandle peer = Datagrams.handle(local, remote);
        for (int i = 0; i < count; i++) {
            remote.receive(Endpoint.DATAGRAM_HEADER_BYTES + size, i);
        }
        for (int i = 0; i < count; i++) {
            local.endpoint().postSendTo(peer, local.memory(), 0, size, i);
            local.expectSuccess(SEND, i, size);
        }
        for (int i = 0; i < count; i++) {
            remote.expectSuccess(RECEIVE, i, Endpoint.DATAGRAM_HEADER_BYTES + size);
        }
    }
}
