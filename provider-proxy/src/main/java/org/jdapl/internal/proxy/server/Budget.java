package org.jdapl.internal.proxy.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Libc;

/**
 * What all clients share of the proxy's process, whose JVM would die if that ran out. No client may hold more than is left, and no
 * user more than three times that, so there is room for the next one.
 */
final class Budget {
    private static final int SC_OPEN_MAX = 4;
    private static final long USUAL_MAP_COUNT = 65_530;
    private static final int USER_FACTOR = 3;

    private final Map<Integer, Cost> byUser = new HashMap<>();
    private Cost left;

    Budget(Cost total) {
        left = total;
    }

    /** The rest is for the JVM, and for what devices take unseen. */
    static Budget ofThisProcess() {
        return new Budget(new Cost(
                maxMapCount() / 4 * 3,
                Libc.get().sysconf(SC_OPEN_MAX) / 4 * 3,
                Runtime.getRuntime().maxMemory() / 2));
    }

    Account open(int user) {
        return new Account(user);
    }

    private static long maxMapCount() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/sys/vm/max_map_count"))) {
            return lines.mapToLong(Long::parseLong).findFirst().orElse(USUAL_MAP_COUNT);
        } catch (IOException hidden) {
            return USUAL_MAP_COUNT;
        }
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
