package org.jdapl.internal.common.core.event;

import java.util.Optional;
import org.jdapl.dat.Endpoint;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.device.work.WorkQueue;

/** A work queue, as the EVD that receives its completions sees it. */
public interface EventSource extends CounterSet.Source {
    Endpoint endpoint();

    WorkQueue work();

    /** Tells whether some of its completions may be unsignalled, which means that they end no wait. */
    boolean mayQueueUnsignalled();

    /** Says why this queue's oldest operation does not finish, if it has one. The caller holds no queue lock. */
    Optional<String> describeDelay();

    /** Writes the success of a plain request into an event. The caller holds the queue lock. */
    void describePlain(long number, MutableEvent event);

    /** Called under the queue lock when the application takes a completion, which frees a slot in the work queue. */
    void eventTaken();
}
