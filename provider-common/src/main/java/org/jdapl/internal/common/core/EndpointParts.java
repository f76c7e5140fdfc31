package org.jdapl.internal.common.core;

import java.util.List;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.SplitPair;

/**
 * Two work queues, the queue pair that serves them, and a connector. A reset or a modify gives an endpoint new ones, so
 * nothing that is late from an old connection, in the fabric or in this process, can reach a new one.
 */
final class EndpointParts {

    final LocalEndpoint endpoint;
    final EndpointPlan plan;
    final RequestWriter writer;
    final EndpointQueue requests;
    final EndpointQueue receives;
    final Connector connector;

    /** Replaced, with the control lock, only by one that contains it and before any request is taken. */
    QueuePair pair;

    private final QueuePairSpec spec;

    /** With the control lock. */
    EndpointParts(LocalEndpoint endpoint, EndpointPlan plan) {
        this.endpoint = endpoint;
        this.plan = plan;
        writer = new RequestWriter(endpoint, plan);
        requests = new EndpointQueue(this, false);
        receives = new EndpointQueue(this, true);
        connector = plan.isDatagram() ? new DatagramConnector(this) : new EndpointConnection(this);
        SharedReceives shared = plan.shared();
        spec = new QueuePairSpec(
                plan.options().serviceType(),
                requests,
                receives,
                shared == null ? null : shared.deviceQueue,
                QueuePairSpec.ENDPOINT_KEY,
                connector);
        pair = plan.zone().domain.createQueuePair(spec);
        requests.dispatcher.addSource(requests);
        receives.dispatcher.addSource(receives);
    }

    /** With the control lock. */
    void split() {
        if (!(pair instanceof SplitPair)) {
            pair = SplitPair.of(pair, spec, plan.zone().domain);
        }
    }

    /** With the control lock: ends what is under way, and frees them. Their counts pass to the endpoint. */
    void close() {
        connector.close();
        for (EndpointQueue queue : List.of(requests, receives)) {
            queue.flush(EndpointQueue.Mode.CLOSED);
            queue.retire();
            queue.addCountsTo(endpoint.tally);
            queue.dispatcher.removeSource(queue);
        }
        pair.close();
    }
}
