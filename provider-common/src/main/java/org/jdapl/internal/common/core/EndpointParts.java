package org.jdapl.internal.common.core;

import java.util.List;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;

/**
 * Two work queues, the queue pair that serves them, and a connector. A reset or a modify gives an endpoint new ones, so
 * nothing that is late from an old connection, in the fabric or in this process, can reach a new one.
 */
final class EndpointParts {
    /** The Q_Key of C DAPL's datagram endpoints. */
    private static final int DATAGRAM_KEY = 0x7865_4321;

    final LocalEndpoint endpoint;
    final EndpointPlan plan;
    final RequestWriter writer;
    final EndpointQueue requests;
    final EndpointQueue receives;
    final Connector connector;
    final QueuePair pair;

    /** With the control lock. */
    EndpointParts(LocalEndpoint endpoint, EndpointPlan plan) {
        this.endpoint = endpoint;
        this.plan = plan;
        writer = new RequestWriter(endpoint, plan.zone(), plan.options());
        requests = new EndpointQueue(this, false);
        receives = new EndpointQueue(this, true);
        connector = plan.isDatagram() ? new DatagramConnector(this) : new EndpointConnection(this);
        SharedReceives shared = plan.shared();
        pair = plan.zone()
                .domain
                .createQueuePair(new QueuePairSpec(
                        plan.options().serviceType(),
                        requests,
                        receives,
                        shared == null ? null : shared.deviceQueue,
                        DATAGRAM_KEY,
                        connector));
        requests.dispatcher.addSource(requests);
        receives.dispatcher.addSource(receives);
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
