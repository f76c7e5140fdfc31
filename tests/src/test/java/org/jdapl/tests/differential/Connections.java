package org.jdapl.tests.differential;

import static org.jdapl.tests.support.Waiting.PATIENCE;

import org.jdapl.dat.EndpointState;
import org.jdapl.tests.support.TestEndpoint;

/** Steps that make and end connections. */
final class Connections {
    private Connections() {}

    /** Connects, after a reset of both ends. Now and then the listener rejects. */
    static void connect(ScriptFixture stage, End end) {
        reset(stage, end);
        reset(stage, end.peer);
        TestEndpoint listener = end.peer.party.side;
        stage.transcript.add(end + " connects");
        end.endpoint.connect(
                listener.adapter().address(), listener.servicePoint().qualifier(), PATIENCE);
        if (stage.dice.oneIn(10)) {
            listener.nextRequest().reject();
            stage.ending.add(end);
        } else {
            listener.nextRequest().accept(end.peer.endpoint);
        }
    }

    static void reset(ScriptFixture stage, End end) {
        if (end.is(EndpointState.DISCONNECTED)) {
            stage.transcript.cover(Feature.RESET);
        }
        stage.transcript.call(end + " resets", end.endpoint::reset);
    }

    /** Disconnects gracefully with requests under way, or abruptly with none or with some that cannot start. */
    static void disconnect(ScriptFixture stage, End end) {
        stage.expectEnd(end);
        if (stage.dice.oneIn(2)) {
            stage.postEitherWay(end, Traffic.some(stage, end, stage.dice.between(0, end.options.requestDepth())));
            stage.transcript.call(end + " disconnects gracefully", () -> end.endpoint.disconnectGracefully(PATIENCE));
            stage.transcript.cover(Feature.GRACEFUL_DISCONNECT);
            return;
        }
        if (!end.peer.inbox.hasSpare()) {
            Traffic.stall(stage, end, stage.dice.length());
        }
        stage.transcript.call(end + " disconnects", end.endpoint::disconnect);
    }

    /** Closes a pair of endpoints that are not connected, and makes another with other options. */
    static void replace(ScriptFixture stage, End end) {
        stage.transcript.call(end + " closes", end.endpoint::close);
        stage.transcript.call(end.peer + " closes", end.peer.endpoint::close);
        stage.addPair(end.options.serviceType());
    }
}
