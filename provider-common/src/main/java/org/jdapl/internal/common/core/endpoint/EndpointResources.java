package org.jdapl.internal.common.core.endpoint;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.core.queue.DatSrq;
import org.jdapl.internal.common.core.queue.PostingQueue;
import org.jdapl.internal.common.core.queue.SubmittingQueue;
import org.jdapl.internal.common.core.queue.WorkRequestBuilder;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.SplitQueuePair;
import org.jdapl.internal.common.os.Backoff;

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
    final StepQueue steps;

    private final ProtectionDomain domain;
    private final QueuePairSpec spec;
    private QueuePair queuePair;
    private boolean attached;

    /** Creates the QP, which may take long. Nothing else knows these resources until {@link #attach}. */
    static EndpointResources create(DatEp endpoint, EndpointConfig config) {
        try {
            return new EndpointResources(endpoint, config);
        } catch (DatException e) {
            // The options are within the device's limits, but a card may also limit the bytes of a send queue.
            if (e.type() != ReturnType.INVALID_PARAMETER || !config.requests().hasSpares()) {
                throw e;
            }
            return new EndpointResources(endpoint, config.withoutSpares());
        }
    }

    private EndpointResources(DatEp endpoint, EndpointConfig config) {
        assert !endpoint.holdsControlLock();
        this.endpoint = endpoint;
        this.config = config;
        domain = config.zone().domain();
        steps = new StepQueue(config.adapter().scheduler());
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
    }

    /** Makes the queues known to their dispatchers and their SRQ. */
    void attach() {
        assert endpoint.holdsControlLock();
        attached = true;
        requests.attach();
        receives.attach();
    }

    /** Begins to stop the QP, and runs a task under the control lock once it has stopped. */
    void afterStop(Runnable task) {
        steps.addAsync(() -> {
            queuePair.stop();
            return queuePair.stopped();
        });
        steps.add(task);
    }

    void addCountsTo(CounterSet sum) {
        assert endpoint.holdsControlLock();
        if (attached) {
            requests.addCountsTo(sum);
            receives.addCountsTo(sum);
        }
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

    /**
     * Ends what is under way, and adds the queues' final counts to the given totals.
     *
     * @return a future that completes when {@link #free} may be called
     */
    CompletableFuture<Void> close(CounterSet totals) {
        assert endpoint.holdsControlLock();
        List<PostingQueue> queues = List.of(requests, receives);
        queues.forEach(queue -> queue.rejectPosts(true));
        Log.runLoggingFailure(stateMachine::close);
        afterStop(() ->
                queues.forEach(queue -> queue.flush(SubmittingQueue.Mode.CLOSED, "this side closed the endpoint")));
        // The dispatchers and the SRQ outlive the endpoint, and must forget its queues whatever has failed.
        steps.add(() -> {
            if (attached) {
                addCountsTo(totals);
                attached = false;
                queues.forEach(PostingQueue::detach);
            }
        });
        return steps.drained();
    }

    /** Frees the QP, which may take long. */
    void free() {
        assert !endpoint.holdsControlLock();
        queuePair.close();
    }

    /** Closes and frees resources that never came into use. */
    void discard() {
        CompletableFuture<Void> closed;
        synchronized (endpoint.controlLock()) {
            closed = close(new CounterSet());
        }
        Backoff.assertMaySleep();
        closed.join();
        free();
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
