package org.jdapl.internal.proxy.client.queue;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;

/** What the QPs, SRQs and CQs of one proxied adapter share. */
public final class ProxyClientContext {
    private final ProxyRpcClient rpc;
    private final ProxyDoorbellPage doorbells;
    private final DeviceAttributes attributes;
    private final int segmentBytes;
    private final Scheduler scheduler;

    private final ProxyProgressAgent progressAgent;
    private final Map<Integer, ProxyQueuePair> queuePairs = new ConcurrentHashMap<>();

    /**
     * Takes over the doorbell page, and starts the progress agent.
     *
     * @param segmentBytes the size of the pieces into which RDMA through a bounce buffer is split
     */
    public ProxyClientContext(
            ProxyRpcClient rpc,
            ProxyDoorbellPage doorbells,
            DeviceAttributes attributes,
            int segmentBytes,
            Scheduler scheduler) {
        this.scheduler = scheduler;
        this.rpc = rpc;
        this.doorbells = doorbells;
        this.attributes = attributes;
        this.segmentBytes = segmentBytes;

        progressAgent = new ProxyProgressAgent(doorbells);
        progressAgent.start();
    }

    public ProxyRpcClient rpc() {
        return rpc;
    }

    public DeviceAttributes attributes() {
        return attributes;
    }

    /** Polls each CQ, and so takes each queue lock once. Any thread that holds no queue lock may call this. */
    public void pollAllCqs() {
        progressAgent.pollAll();
    }

    /**
     * Passes an asynchronous event to a QP's listener, after the completions that preceded it. The QP may be closed.
     */
    public void reportEvent(int qp, Consumer<QueuePair.Listener> event) {
        ProxyQueuePair queuePair = queuePairs.get(qp);
        if (queuePair != null) {
            queuePair.pollCqs();
            event.accept(queuePair.listener());
        }
    }

    /** Reports an error on each UD QP. */
    public void breakUdQueuePairs(String reason) {
        queuePairs.values().stream()
                .filter(ProxyQueuePair::isUd)
                .forEach(qp -> qp.listener().broken(reason));
    }

    /** Stops the progress agent, and unmaps the doorbell page. */
    public void close() {
        progressAgent.stop();
        doorbells.unmap();
    }

    ProxyDoorbellPage doorbells() {
        return doorbells;
    }

    Scheduler scheduler() {
        return scheduler;
    }

    int segmentBytes() {
        return segmentBytes;
    }

    ProxyProgressAgent progressAgent() {
        return progressAgent;
    }

    void addQueuePair(int id, ProxyQueuePair qp) {
        queuePairs.put(id, qp);
    }

    void removeQueuePair(int id) {
        queuePairs.remove(id);
    }
}
