package org.jdapl.tests.conformance;

import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.tests.support.Waiting.until;

import org.jdapl.dat.EndpointState;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;

/** Cases that hold both ends, each on an adapter of its own. */
public abstract class OneProcessCase extends ConformanceCase {
    protected TestEndpoint far;

    protected OneProcessCase(String entry) {
        super(entry);
    }

    @Override
    protected final AutoCloseable openOtherEnd() {
        far = SharedAdapters.newSide(entry, "far");
        return far;
    }

    /** Connects if need be, and queues completions with the cookies 0, 1 and so on at the near side. */
    protected final void queueCompletions(int count) {
        if (near.endpoint().state() == EndpointState.UNCONNECTED) {
            near.connect(far);
        }
        int expected = near.events().size() + count;
        for (int cookie = 0; cookie < count; cookie++) {
            near.endpoint().postRdmaWrite(near.memory(), 0, 8, far.memory().remote(), 0, cookie);
        }
        until(expected + " events are queued", () -> near.events().size() == expected);
    }

    /** Asserts that a new endpoint's request is refused, and not by the listening application. */
    protected final void assertTurnedAway(ServicePoint listener) {
        TestEndpoint caller = near.sibling();
        caller.dial(listener);
        caller.expectEnd(NON_PEER_REJECTED);
    }

    /** Asserts that nothing is queued or outstanding, and that a message gets from the near side to the far one. */
    protected final void assertConnectionWorks() {
        Contents.write(near.memory(), 0, 100, 77);
        far.receive(100, 771);
        near.send(100, 772);
        near.expectSuccess(SEND, 772, 100);
        far.expectSuccess(RECEIVE, 771, 100);
        Contents.assertHolds(far.memory(), 0, 100, 77);
        Events.assertEmpty(near.events());
    }
}
