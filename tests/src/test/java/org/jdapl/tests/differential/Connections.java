package org.jdapl.tests.differential;

import static org.jdapl.tests.support.Waiting.TIMEOUT;

import org.jdapl.dat.EndpointState;
import org.jdapl.tests.support.TestEndpoint;

/** Steps that make and end connections. */
final class Connections {
    private Connections() {}

    /** Connects, after a reset of both ends. Now and then the listener rejects. */
    static void connect(ScriptFixture fixture, End end) {
        reset(fixture, end);
        reset(fixture, end.peer);
        TestEndpoint listener = end.peer.party.testEndpoint;
        fixture.transcript.add(end + " connects");
        end.endpoint.connect(
                listener.adapter().address(), listener.servicePoint().qualifier(), TIMEOUT);
        if (fixture.random.oneIn(10)) {
            listener.nextRequest().reject();
            fixture.ending.add(end);
        } else {
            listener.nextRequest().accept(end.peer.endpoint);
        }
    }

    static void reset(ScriptFixture fixture, End end) {
        if (end.is(EndpointState.DISCONNECTED)) {
            fixture.transcript.cover(Feature.RESET);
        }
        fixture.transcript.call(end + " resets", end.endpoint::reset);
    }

    /** Disconnects gracefully with requests under way, or abruptly with none or with some that cannot start. */
    static void disconnect(ScriptFixture fixture, End end) {
        fixture.expectEnd(end);
        if (fixture.random.oneIn(2)) {
            fixture.postEitherWay(
                    end, Traffic.some(fixture, end, fixture.random.between(0, end.options.requestDepth())));
            fixture.transcript.call(end + " disconnects gracefully", () -> end.endpoint.disconnectGracefully(TIMEOUT));
            fixture.transcript.cover(Feature.GRACEFUL_DISCONNECT);
            return;
        }
        if (!end.peer.inbox.hasSpare()) {
            Traffic.stall(fixture, end, fixture.random.length());
        }
        fixture.transcript.call(end + " disconnects", end.endpoint::disconnect);
    }

    /** Closes a pair of endpoints that are not connected, and makes another with other options. */
    static void replace(ScriptFixture fixture, End end) {
        fixture.transcript.call(end + " closes", end.endpoint::close);
        fixture.transcript.call(end.peer + " closes", end.peer.endpoint::close);
        fixture.addPair(end.options.serviceType());
    }
}
