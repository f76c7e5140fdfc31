package org.jdapl.internal.common.core.endpoint;

import java.lang.annotation.Target;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.queue.PostingQueue;
import org.jdapl.internal.common.core.queue.SubmittingQueue;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.os.Futures;

/**
 * The state machine of a datagram (UD) endpoint. Its connects and accepts only resolve address handles, and it restarts
 * the QP after a failure.
 */
final class UdStateMachine implements EndpointStateMachine {
    private final EndpointResources resources;
    private final AdapterContext adapter;
    private final Set<UdResolution> resolutions = new LinkedHashSet<>();
    private final AtomicBoolean recovering = new AtomicBoolean();
    private CompletableFuture<Void> restart = Futures.done();
    private volatile EndpointState state = EndpointState.UNCONNECTED;

    UdStateMachine(EndpointResources resources) {
        this.resources = resources;
        adapter = resources.config.adapter();
    }

    @Override
    public EndpointState state() {
        return state;
    }

    @Override
    public void setState(EndpointState next) {
        throw new IllegalStateException("a datagram endpoint is never held for a request");
    }

    @Override
    public Optional<IaAddress> remoteAddress() {
        return Optional.empty();
    }

    @Override
    public Optional<Target> target() {
        return Optional.empty();
    }

    @Override
    public CmStart connect(Target target, Duration timeout, byte[] privateData) {
        assert adapter.holdsControlLock();
        adapter.require(Capability.DATAGRAM_CONNECT);
        UdResolution resolution = new UdResolution(resources, target.address(), resolutions::remove);
        CmStart start = resolution.connect(target, timeout, privateData);
        resolutions.add(resolution);
        return start;
    }

    @Override
    public CmStart accept(CmRequest request, byte[] privateData) {
        assert adapter.holdsControlLock();
        UdResolution resolution = new UdResolution(resources, request.remoteAddress(), resolutions::remove);
        CmStart start = resolution.accept(request, privateData);
        resolutions.add(resolution);
        return start;
    }

    @Override
    public void disconnect() {}

    @Override
    public void disconnectGracefully(long nanos) {}

    @Override
    public void close() {
        assert adapter.holdsControlLock();
        state = EndpointState.DISCONNECTED;
        List.copyOf(resolutions)
                .forEach(resolution -> resolution.abandon(EventType.DISCONNECTED, "this side closed the endpoint"));
    }

    @Override
    public void operationFailed(String reason) {
        if (!recovering.getAndSet(true)) {
            adapter.scheduler().execute(() -> recover(reason));
        }
    }

    @Override
    public void broken(String reason) {
        operationFailed(reason);
    }

    @Override
    public void peerLeft(boolean orderly) {}

    /** Restarts the QP under the same number, by which the endpoint's other peers still address it. */
    private void recover(String reason) {
        assert adapter.holdsControlLock();
        if (resources.endpoint.isClosed()) {
            return;
        }
        List<PostingQueue> queues = List.of(resources.requests, resources.receives);
        QueuePair queuePair = resources.queuePair();
        String flushReason = "an earlier operation of the endpoint failed: " + reason;
        resources.afterStop(() -> queues.forEach(queue -> queue.flushForRestart(flushReason)));
        resources.steps.addAsync(() -> {
            recovering.set(false);
            restart = resources.endpoint.isClosed()
                    ? Futures.done()
                    : resources.endpoint.runOnWorker(() -> {
                        queuePair.restart();
                        queues.forEach(PostingQueue::resume);
                    });
            return restart;
        });
        resources.steps.add(() -> reportRestart(reason));
    }

    private void reportRestart(String reason) {
        assert adapter.holdsControlLock();
        if (resources.endpoint.isClosed()) {
            return;
        }
        String outcome = "";
        try {
            Futures.result(restart);
        } catch (DatException e) {
            String cause = "its queue pair could not be restarted: " + e.getMessage();
            outcome = "; every operation posted to the endpoint completes as FLUSHED, since " + cause;
            state = EndpointState.DISCONNECTED;
            resources.requests.flush(SubmittingQueue.Mode.FLUSHING, "the endpoint failed, and " + cause);
            resources.receives.flush(SubmittingQueue.Mode.FLUSHING, "the endpoint failed, and " + cause);
        }
        adapter.reportAsync(EventType.ENDPOINT_BROKEN, resources.endpoint, reason + outcome);
    }
}
