package org.jdapl.tools.dtest.cm;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.dtest.common.DtestOutput;
import org.jdapl.tools.dtest.common.PrivateDataPattern;
import org.jdapl.tools.pair.OutOfBandSync;

/** Connects all endpoints of one side, and checks the private data of each. */
final class ConnectPhase {
    private final List<Endpoint> endpoints;
    private final ConnectionSet connections;
    private final DtestcmOptions flags;
    private final DtestOutput transcript;

    ConnectPhase(List<Endpoint> endpoints, ConnectionSet connections, DtestcmOptions flags, DtestOutput transcript) {
        this.endpoints = endpoints;
        this.connections = connections;
        this.flags = flags;
        this.transcript = transcript;
    }

    /** Accepts in the order of arrival, and then stops listening, so that a client with a larger {@code -c} fails. */
    void acceptAll(EventDispatcher requests, DtestcmWaiter waiter) throws InterruptedException {
        for (Endpoint endpoint : endpoints) {
            ConnectionRequest request = waiter.next(requests).request();
            byte[] answer = ConnectionSet.vet(request, flags.serviceType(), ConnectPhase::answerTo);
            transcript.trace("Request on qualifier " + request.servicePoint().qualifier());
            TimeUnit.SECONDS.sleep(flags.delaySeconds);
            request.accept(endpoint, answer);
        }
        requests.close();
        for (int i = 0; i < endpoints.size(); i++) {
            Event opened = awaitOpened();
            if (flags.datagrams) {
                PrivateDataPattern.REQUEST.check(opened.privateData());
            }
        }
    }

    void connectAll(IaAddress server, long firstQualifier) throws InterruptedException {
        for (int done = 0; done < endpoints.size(); ) {
            int burst = Math.min(flags.burst(), endpoints.size() - done);
            for (int i = 0; i < burst; i++) {
                long qualifier = firstQualifier + i % flags.qualifiers();
                endpoints
                        .get(done + i)
                        .connect(server, qualifier, OutOfBandSync.CONNECT_TIMEOUT, PrivateDataPattern.REQUEST.bytes());
            }
            for (int i = 0; i < burst; i++) {
                PrivateDataPattern.ACCEPT.check(awaitOpened().privateData());
            }
            done += burst;
        }
    }

    private static byte[] answerTo(byte[] privateData) {
        PrivateDataPattern.REQUEST.check(privateData);
        return PrivateDataPattern.ACCEPT.bytes();
    }

    private Event awaitOpened() throws InterruptedException {
        Event opened = connections.awaitOpened();
        if (flags.verbose) {
            transcript.trace(opened.type() + " on " + opened.endpoint());
        }
        if (flags.datagrams) {
            opened.addressHandle().close();
        }
        return opened;
    }
}
