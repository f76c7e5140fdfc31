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
import org.jdapl.tools.pair.EventWaiter;
import org.jdapl.tools.pair.OutOfBandSync;

/** Connects all endpoints of one side, and checks the private data of each. */
final class ConnectPhase {
    private final List<Endpoint> endpoints;
    private final ConnectionSet connectionSet;
    private final DtestcmOptions options;
    private final DtestOutput output;

    ConnectPhase(List<Endpoint> endpoints, ConnectionSet connections, DtestcmOptions options, DtestOutput output) {
        this.endpoints = endpoints;
        this.connectionSet = connections;
        this.options = options;
        this.output = output;
    }

    /** Accepts in the order of arrival, and then stops listening, so that a client with a larger {@code -c} fails. */
    void acceptAll(EventDispatcher requests, EventWaiter waiter) throws InterruptedException {
        EventWaiter requestWaiter = OutOfBandSync.forRequests(waiter);
        for (Endpoint endpoint : endpoints) {
            ConnectionRequest request = requestWaiter.next(requests).request();
            byte[] answer = ConnectionSet.validateRequest(request, options.serviceType(), ConnectPhase::answerTo);
            output.trace("Request on qualifier " + request.servicePoint().qualifier());
            TimeUnit.NANOSECONDS.sleep(options.delay.toNanos());
            request.accept(endpoint, answer);
        }
        requests.close();
        for (int i = 0; i < endpoints.size(); i++) {
            Event opened = awaitOpened();
            if (options.datagrams) {
                PrivateDataPattern.REQUEST.check(opened.privateData());
            }
        }
    }

    void connectAll(IaAddress server, long firstQualifier) throws InterruptedException {
        for (int done = 0; done < endpoints.size(); ) {
            int burst = Math.min(options.burst(), endpoints.size() - done);
            for (int i = 0; i < burst; i++) {
                long qualifier = firstQualifier + i % options.qualifiers();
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
        Event opened = connectionSet.awaitOpened();
        if (options.verbose()) {
            output.trace(opened.type() + " on " + opened.endpoint());
        }
        if (options.datagrams) {
            opened.addressHandle().close();
        }
        return opened;
    }
}
