package org.jdapl.internal.common.core.event;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;

/** An event that a handler has given back, without the lock, is no longer read. */
@JCStressTest
@State
@Outcome(
        id = {"7"},
        expect = ACCEPTABLE)
@Outcome(expect = FORBIDDEN, desc = "The queue reused an event that a handler had.")
public class EventQueueStress {
    private final EventQueue queue = new EventQueue(1);
    private final MutableEvent lent;

    public EventQueueStress() {
        queue.append(true).setSoftware(7);
        lent = queue.remove();
        lent.lend();
    }

    @Actor
    public void append() {
        queue.append(true).setSoftware(8);
    }

    @Actor
    public void handle(J_Result seen) {
        seen.r1 = lent.cookie();
        lent.giveBack();
    }
}
