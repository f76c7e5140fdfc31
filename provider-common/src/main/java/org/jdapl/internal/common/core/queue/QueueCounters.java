package org.jdapl.internal.common.core.queue;

import java.util.List;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.core.base.CounterSet;

/**
 * What one work queue has finished, laid out so that counting a completion takes two additions. The counts are not
 * thread-safe, and {@link CompletingQueue} uses them under its queue lock.
 */
@SuppressWarnings("EnumOrdinal")
final class QueueCounters {
    private static final Operation[] OPERATIONS = Operation.values();

    /** Two values for each operation: the number of successes, and their bytes. */
    private final long[] successes = new long[2 * OPERATIONS.length];

    private long failed;
    private long flushed;

    void succeeded(Operation operation, long length) {
        int at = 2 * operation.ordinal();
        successes[at]++;
        successes[at + 1] += length;
    }

    void failed(CompletionStatus status) {
        if (status == CompletionStatus.FLUSHED) {
            flushed++;
        } else {
            failed++;
        }
    }

    void addTo(CounterSet sum) {
        sum.add(Counter.FAILED_OPERATIONS, failed);
        sum.add(Counter.FLUSHED_OPERATIONS, flushed);
        for (Operation operation : OPERATIONS) {
            List<Counter> counters = countersOf(operation);
            for (int i = 0; i < counters.size(); i++) {
                sum.add(counters.get(i), successes[2 * operation.ordinal() + i]);
            }
        }
    }

    private static List<Counter> countersOf(Operation operation) {
        return switch (operation) {
            case SEND, SEND_WITH_INVALIDATE -> List.of(Counter.SENDS, Counter.SEND_BYTES);
            case RECEIVE, RECEIVE_IMMEDIATE, RECEIVE_INVALIDATE -> List.of(Counter.RECEIVES, Counter.RECEIVE_BYTES);
            case RDMA_WRITE, RDMA_WRITE_WITH_IMMEDIATE -> List.of(Counter.RDMA_WRITES, Counter.RDMA_WRITE_BYTES);
            case RDMA_READ -> List.of(Counter.RDMA_READS, Counter.RDMA_READ_BYTES);
            case FETCH_AND_ADD, COMPARE_AND_SWAP -> List.of(Counter.ATOMICS);
            case BIND, UNBIND -> List.of(Counter.BINDS);
        };
    }
}
