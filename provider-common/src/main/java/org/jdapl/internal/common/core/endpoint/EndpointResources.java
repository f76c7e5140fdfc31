package org.jdapl.internal.common.core.endpoint;

import java.util.List;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.core.queue.DatSrq;
import org.jdapl.internal.common.core.queue.PostingQueue;
import org.jdapl.internal.common.core.queue.WorkRequestBuilder;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.SplitQueuePair;

/**
 * An endpoint's two work queues, the QP that serves them, and its state machine. A reset or a modify replaces all of
 * these, so nothing that is late from an old connection, in the fabric or in this process, can reach a new one.
 */
final class EndpointResources {
    final DatEp endpoint;
    final EndpointConfig config;
    final PostingQueue requests;
    final PostingQueue receives;
    final EndpointStateMachine stateMachine;

    private final ProtectionDomain domain;
    private final QueuePairSpec spec;
    private QueuePair queuePair;

    EndpointResources(DatEp endpoint, EndpointConfig config) {
        assert endpoint.holdsControlLock();
        this.endpoint = endpoint;
        this.config = config;
        domain = config.zone().domain();
        WorkRequestBuilder builder = new WorkRequestBuilder(endpoint, config.requests());
        requests = new PostingQueue(endpoint, config.requests(), builder, this::operationFailed);
        receives = new PostingQueue(endpoint, config.receives(), builder, this::operationFailed);
        stateMachine = config.isDatagram() ? new UdStateMachine(this) : new RcStateMachine(this);
        DatSrq srq = config.srq();
        spec = new QueuePairSpec(
                config.options().serviceType(),
                requests,
                receives,
                srq == null ? null : srq.deviceSrq(),
                QueuePairSpec.ENDPOINT_Q_KEY,
                stateMachine);
        setQueuePair(domain.createQueuePair(spec));
        requests.attach();
        receives.attach();
    }

    QueuePair queuePair() {
        assert endpoint.holdsControlLock();
        return queuePair;
    }

    /** Adds a second QP, which transmits. The CM asks for that before the request queue takes its first post. */
    void split() {
        assert endpoint.holdsControlLock();
        if (!(queuePair instanceof SplitQueuePair)) {
            setQueuePair(SplitQueuePair.of(queuePair, spec, domain));
        }
    }

    /** Ends what is under way, adds the queues' final counts to the given totals, and frees the QP. */
    void close(CounterSet totals) {
        assert endpoint.holdsControlLock();
        try {
            stateMachine.close();
            requests.flush(PostingQueue.Mode.CLOSED);
            receives.flush(PostingQueue.Mode.CLOSED);
        } finally {
            // The dispatchers and the SRQ outlive the endpoint, and must forget its queues whatever has failed.
            for (PostingQueue queue : List.of(requests, receives)) {
                queue.detach();
                queue.addCountsTo(totals);
            }
        }
        queuePair.close();
    }

    private void setQueuePair(QueuePair next) {
        queuePair = next;
        requests.setQueuePair(next);
        receives.setQueuePair(next);
    }

    private void operationFailed(String reason) {
        stateMachine.operationFailed(reason);
    }
}
