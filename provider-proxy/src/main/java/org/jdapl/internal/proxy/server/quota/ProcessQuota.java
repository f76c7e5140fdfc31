package org.jdapl.internal.proxy.server.quota;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.MappingQuota;
import org.jdapl.internal.common.os.Libc;

/**
 * What all clients share of the proxy's process, whose JVM would die if that ran out. No client may hold more than is left, and no
 * user more than three times that, so there is room for the next one.
 */
public final class ProcessQuota {
    private static final int SC_OPEN_MAX = 4;
    private static final int USER_FACTOR = 3;

    private final Map<Integer, ResourceCost> byUser = new HashMap<>();
    private ResourceCost left;

    ProcessQuota(ResourceCost total) {
        left = total;
    }

    /** The rest is for the JVM, and for what devices take unseen. */
    public static ProcessQuota ofThisProcess() {
        return new ProcessQuota(new ResourceCost(
                MappingQuota.systemLimit() / 4 * 3,
                Libc.get().sysconf(SC_OPEN_MAX) / 4 * 3,
                Runtime.getRuntime().maxMemory() / 2));
    }

    public Account open(int user) {
        return new Account(user);
    }

    /** One client's part. Any thread may use it, with any lock. */
    public final class Account {
        private final int user;
        private ResourceCost held = ResourceCost.NONE;

        private Account(int user) {
            this.user = user;
        }

        /** Returns what gives it back. */
        public Runnable take(ResourceCost cost) {
            synchronized (ProcessQuota.this) {
                ResourceCost rest = left.minus(cost);
                Optional<String> lacking = held.plus(cost)
                        .excessOver(rest)
                        .or(() -> byUser.getOrDefault(user, ResourceCost.NONE)
                                .plus(cost)
                                .excessOver(rest.times(USER_FACTOR)));
                if (lacking.isPresent()) {
                    throw new DatException(
                            ReturnType.INSUFFICIENT_RESOURCES,
                            "this adapter, or its user, has its share of the proxy's " + lacking.get()
                                    + "; close something, or raise that limit");
                }
                move(cost);
            }
            return () -> give(cost);
        }

        public void give(ResourceCost cost) {
            synchronized (ProcessQuota.this) {
                move(cost.times(-1));
            }
        }

        private void move(ResourceCost cost) {
            held = held.plus(cost);
            left = left.minus(cost);
            byUser.merge(user, cost, ResourceCost::plus);
            byUser.remove(user, ResourceCost.NONE);
        }
    }
}
