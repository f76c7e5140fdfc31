package org.jdapl.internal.proxy.server;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.MappingQuota;

/**
 * What all clients share of the proxy's process, whose JVM would die if that ran out. No client may hold more than is left, and no
 * user more than three times that, so there is room for the next one.
 */
final class Budget {
    private static final int SC_OPEN_MAX = 4;
    private static final int USER_FACTOR = 3;

    private final Map<Integer, Cost> byUser = new HashMap<>();
    private Cost left;

    Budget(Cost total) {
        left = total;
    }

    /** The rest is for the JVM, and for what devices take unseen. */
    static Budget ofThisProcess() {
        return new Budget(new Cost(
                MappingQuota.systemLimit() / 4 * 3,
                Libc.get().sysconf(SC_OPEN_MAX) / 4 * 3,
                Runtime.getRuntime().maxMemory() / 2));
    }

    Account open(int user) {
        return new Account(user);
    }

    /** One client's part. Any thread may use it, with any lock. */
    final class Account {
        private final int user;
        private Cost held = Cost.NONE;

        private Account(int user) {
            this.user = user;
        }

        /** Returns what gives it back. */
        Runnable take(Cost cost) {
            synchronized (Budget.this) {
                Cost rest = left.minus(cost);
                Optional<String> lacking = held.plus(cost)
                        .excessOver(rest)
                        .or(() ->
                                byUser.getOrDefault(user, Cost.NONE).plus(cost).excessOver(rest.times(USER_FACTOR)));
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

        void give(Cost cost) {
            synchronized (Budget.this) {
                move(cost.times(-1));
            }
        }

        private void move(Cost cost) {
            held = held.plus(cost);
            left = left.minus(cost);
            byUser.merge(user, cost, Cost::plus);
            byUser.remove(user, Cost.NONE);
        }
    }
}
