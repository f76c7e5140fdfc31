package org.jdapl.tools.dtestcm;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.tools.common.Connections;
import org.jdapl.tools.common.Meeting;
import org.jdapl.tools.common.Ramp;
import org.jdapl.tools.common.Transcript;

/** Connects all endpoints of one side, and checks the private data of each. */
final class Handshakes {
    private final List<Endpoint> endpoints;
    private final Connections connections;
    private final Flags flags;
    private final Transcript transcript;

    Handshakes(List<Endpoint> endpoints, Connections connections, Flags flags, Transcript transcript) {
        this.endpoints = endpoints;
        this.connections = connections;
        this.flags = flags;
        this.transcript = transcript;
    }

    /** Accepts in the order of arrival, and then stops listening, so that a client with a larger {@code -c} fails. */
    void acceptAll(EventDispatcher requests, Waiter waiter) throws InterruptedException {
        for (Endpoint endpoint : endpoints) {
            ConnectionRequest request = waiter.next(requests).request();
            byte[] answer = Connections.vet(request, flags.serviceType(), Handshakes::answerTo);
            transcript.trace("Request on qualifier " + request.servicePoint().qualifier());
            TimeUnit.SECONDS.sleep(flags.delaySeconds);
            request.accept(endpoint, answer);
        }
        requests.close();
        for (int i = 0; i < endpoints.size(); i++) {
            Event opened = awaitOpened();
            if (flags.datagrams) {
                Ramp.REQUEST.check(opened.privateData());
            }
        }
    }

    void connectAll(IaAddress server, long firstQualifier) throws InterruptedException {
        for (int done = 0; done < endpoints.size(); ) {
            int burst = Math.min(flags.burst(), endpoints.size() - done);
            for (int i = 0; i < burst; i++) {
                long qualifier = firstQualifier + i % flags.qualifiers();
                endpoints.get(done + i).connect(server, qualifier, Meeting.CONNECT_TIMEOUT, Ramp.REQUEST.bytes());
            }
            for (int i = 0; i < burst; i++) {
                Ramp.ACCEPT.check(awaitOpened().privateData());
            }
            done += burst;
        }
    }

    private static byte[] answerTo(byte[] privateData) {
        Ramp.REQUEST.check(privateData);
        return Ramp.ACCEPT.bytes();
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
