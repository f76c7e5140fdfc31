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
    public final EndpointConfig config;
    public final WorkRequestBuilder builder;
    public final PostingQueue requests;
    public final PostingQueue receives;
    public final EndpointStateMachine stateMachine;

    /** Replaced, with the control lock, only by one that contains it and before any request is taken. */
    public QueuePair queuePair;

    private final QueuePairSpec spec;

    /** With the control lock. */
    EndpointResources(DatEp endpoint, EndpointConfig config) {
        this.endpoint = endpoint;
        this.config = config;
        builder = new WorkRequestBuilder(endpoint, config);
        requests = new PostingQueue(this, false);
        receives = new PostingQueue(this, true);
        stateMachine = config.isDatagram() ? new UdStateMachine(this) : new RcStateMachine(this);
        DatSrq srq = config.srq();
        spec = new QueuePairSpec(
                config.options().serviceType(),
                requests,
                receives,
                srq == null ? null : srq.deviceSrq,
                QueuePairSpec.ENDPOINT_Q_KEY,
                stateMachine);
        queuePair = config.zone().domain.createQueuePair(spec);
        requests.dispatcher.addSource(requests);
        receives.dispatcher.addSource(receives);
    }

    /** With the control lock. */
    void split() {
        if (!(queuePair instanceof SplitQueuePair)) {
            queuePair = SplitQueuePair.of(queuePair, spec, config.zone().domain);
        }
    }

    /** With the control lock: ends what is under way, and frees them. Their counts pass to the endpoint. */
    void close() {
        stateMachine.close();
        for (PostingQueue queue : List.of(requests, receives)) {
            queue.flush(PostingQueue.Mode.CLOSED);
            queue.retire();
            queue.addCountsTo(endpoint.counters);
            queue.dispatcher.removeSource(queue);
        }
        queuePair.close();
    }
}
