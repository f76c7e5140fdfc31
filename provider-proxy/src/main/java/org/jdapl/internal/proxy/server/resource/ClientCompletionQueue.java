package org.jdapl.internal.proxy.server.resource;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jspecify.annotations.Nullable;

/** The CQ for one of a client's doorbells. The device's CQ is created along with the first QP that uses it. */
final class ClientCompletionQueue extends ClientResource {
    /** The cost of a CQ, which on verbs has buffers and descriptors. */
    private static final ResourceCost COST = new ResourceCost(3, 3, 64 << 10);

    private final ClientContext context;
    private final Runnable refund;

    @GuardedBy("this")
    private @Nullable CompletionQueue deviceCq;

    ClientCompletionQueue(ClientContext context, int id) {
        super(Kind.CQ, id);
        this.context = context;
        refund = context.table().chargeQueue(COST);
    }

    /** Returns the id of the CQ with a doorbell's index. It is negative, unlike the ids of other objects. */
    static int idOf(int index) {
        RequestChecks.requireRange("the index of a completion queue", index, 0, ProxyDoorbellPage.MAX_CQS - 1);
        return -1 - index;
    }

    synchronized CompletionQueue deviceCq() {
        if (deviceCq == null) {
            deviceCq = RequestChecks.inProxy(() -> context.device().createCompletionQueue(context.lock()));
            context.agent().addCq(deviceCq);
        }
        return deviceCq;
    }

    @Override
    synchronized void free() {
        refund.run();
        if (deviceCq != null) {
            context.agent().removeCq(deviceCq);
            deviceCq.close();
        }
    }
}
