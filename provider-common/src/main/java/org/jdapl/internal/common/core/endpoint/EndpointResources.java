package org.jdapl.internal.common.core.endpoint;

import java.util.List;
import org.jdapl.internal.common.core.queue.DatSrq;
import org.jdapl.internal.common.core.queue.PostingQueue;
import org.jdapl.internal.common.core.queue.WorkRequestBuilder;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.SplitQueuePair;

/**
 * Two work queues, the queue pair that serves them, and a connector. A reset or a modify gives an endpoint new ones, so
 * nothing that is late from an old connection, in the fabric or in this process, can reach a new one.
 */
public final class EndpointResources {

    public final DatEp endpoint;
    public final EndpointConfig plan;
    public final WorkRequestBuilder writer;
    public final PostingQueue requests;
    public final PostingQueue receives;
    public final EndpointStateMachine connector;

    /** Replaced, with the control lock, only by one that contains it and before any request is taken. */
    public QueuePair pair;

    private final QueuePairSpec spec;

    /** With the control lock. */
    EndpointResources(DatEp endpoint, EndpointConfig plan) {
        this.endpoint = endpoint;
        this.plan = plan;
        writer = new WorkRequestBuilder(endpoint, plan);
        requests = new PostingQueue(this, false);
        receives = new PostingQueue(this, true);
        connector = plan.isDatagram() ? new UdStateMachine(this) : new RcStateMachine(this);
        DatSrq shared = plan.shared();
        spec = new QueuePairSpec(
                plan.options().serviceType(),
                requests,
                receives,
                shared == null ? null : shared.deviceQueue,
                QueuePairSpec.ENDPOINT_Q_KEY,
                connector);
        pair = plan.zone().domain.createQueuePair(spec);
        requests.dispatcher.addSource(requests);
        receives.dispatcher.addSource(receives);
    }

    /** With the control lock. */
    void split() {
        if (!(pair instanceof SplitQueuePair)) {
            pair = SplitQueuePair.of(pair, spec, plan.zone().domain);
        }
    }

    /** With the control lock: ends what is under way, and frees them. Their counts pass to the endpoint. */
    void close() {
        connector.close();
        for (PostingQueue queue : List.of(requests, receives)) {
            queue.flush(PostingQueue.Mode.CLOSED);
            queue.retire();
            queue.addCountsTo(endpoint.tally);
            queue.dispatcher.removeSource(queue);
        }
        pair.close();
    }
}
