package org.jdapl.internal.proxy.client.queue;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.SlotRing;

/** Waits until the device has the receives that were posted. A datagram that came before that would be dropped. */
final class ReceivePostBarrier {
    private static final long SPIN_NANOS = 20_000;
    private static final long NAP_NANOS = 20_000;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final ProxyRpcClient link;
    private final SlotRing slots;

    /** What the proxy had taken when patience last ran out. No post waits again until it has moved. */
    private long stuckAt = -1;

    ReceivePostBarrier(ProxyRpcClient link, SlotRing slots) {
        this.link = link;
        this.slots = slots;
    }

    void await(long posted) {
        long start = System.nanoTime();
        for (long taken = slots.taken(); taken < posted && taken != stuckAt && !link.isLost(); taken = slots.taken()) {
            long waited = System.nanoTime() - start;
            if (waited > PATIENCE_NANOS) {
                stuckAt = taken;
            } else if (waited > SPIN_NANOS && !Threads.isCurrentVirtual()) {
                // A virtual thread would lose its carrier, and keep its lock meanwhile.
                LockSupport.parkNanos(NAP_NANOS);
            } else {
                Thread.onSpinWait();
            }
        }
    }
}
