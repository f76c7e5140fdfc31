package org.jdapl.internal.common.core.queue;

import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;

/** An endpoint, as its work queues and batches see it. */
public interface QueueOwner extends Endpoint {
    /** Returns the current request queue. A reset or a modify replaces that queue. */
    PostingQueue requestQueue();

    /** Returns the exception for a post to the endpoint after it has closed. */
    DatException closedFailure();
}
