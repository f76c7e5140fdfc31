package org.jdapl.internal.proxy.server.quota;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.MappingQuota;
import org.jdapl.internal.common.os.Libc;

/**
 * Shares out the mappings, descriptors and heap of the proxy's process, whose JVM would die if they ran out. One client
 * can take at most half of what the other clients have left free, and one user at most three quarters of what other
 * users have left. So there is always room for a new client.
 */
public final class ProcessQuota {
    private static final int SC_OPEN_MAX = 4;
    private static final int USER_FACTOR = 3;

    @GuardedBy("this")
    private final Map<Integer, ResourceCost> byUser = new HashMap<>();

    @GuardedBy("this")
    private ResourceCost remaining;

    ProcessQuota(ResourceCost total) {
        remaining = total;
    }

    /** Returns a quota that leaves a reserve for the JVM, and for what devices use without being charged. */
    public static ProcessQuota ofThisProcess() {
        return new ProcessQuota(new ResourceCost(
                MappingQuota.systemLimit() / 4 * 3,
                Libc.get().sysconf(SC_OPEN_MAX) / 4 * 3,
                Runtime.getRuntime().maxMemory() / 2));
    }

    public Account open(int user) {
        return new Account(user);
    }

    /** One client's share. Any thread may use it, with any lock. */
    public final class Account {
        private final int user;

        @GuardedBy("ProcessQuota.this")
        private ResourceCost held = ResourceCost.NONE;

        private Account(int user) {
            this.user = user;
        }

        /** Charges a cost, or throws if that would exceed the share. Returns the action that refunds the cost. */
        public Runnable charge(ResourceCost cost) {
            synchronized (ProcessQuota.this) {
                ResourceCost rest = remaining.minus(cost);
                ResourceCost ofUser =
                        byUser.getOrDefault(user, ResourceCost.NONE).plus(cost);
                Optional<String> exceeded =
                        held.plus(cost).excessOver(rest).or(() -> ofUser.excessOver(rest.times(USER_FACTOR)));
                if (exceeded.isPresent()) {
                    throw new DatException(
                            ReturnType.INSUFFICIENT_RESOURCES,
                            "this adapter, or its user, would exceed its share of the proxy's " + exceeded.get()
                                    + "; close objects that are not needed, or raise that limit for the proxy");
                }
                add(cost);
            }
            return () -> refund(cost);
        }

        public void refund(ResourceCost cost) {
            synchronized (ProcessQuota.this) {
                add(cost.times(-1));
            }
        }

        @GuardedBy("ProcessQuota.this")
        private void add(ResourceCost cost) {
            held = held.plus(cost);
            remaining = remaining.minus(cost);
            byUser.merge(user, cost, ResourceCost::plus);
            byUser.remove(user, ResourceCost.NONE);
        }
    }
}
