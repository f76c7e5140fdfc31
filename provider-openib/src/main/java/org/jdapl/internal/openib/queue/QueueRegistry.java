package org.jdapl.internal.openib.queue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.device.work.Registration;
import org.jspecify.annotations.Nullable;

/** The live QPs, CQs and SRQs of one device. Changes need the control lock, and any thread may read with no lock. */
final class QueueRegistry {
    private final BooleanSupplier holdsControlLock;

    /** The QPs, by the address of their {@code ibv_qp}. */
    private final Map<Long, VerbsQueuePair> queuePairs = new ConcurrentHashMap<>();

    private final ConcurrentIntMap<VerbsSrq> srqs = new ConcurrentIntMap<>();

    /** A copy-on-write list, whose readers allocate nothing. */
    private volatile List<VerbsCompletionQueue> completionQueues = List.of();

    QueueRegistry(BooleanSupplier holdsControlLock) {
        this.holdsControlLock = holdsControlLock;
    }

    void addQueuePair(long qp, VerbsQueuePair queuePair) {
        assert holdsControlLock.getAsBoolean();
        queuePairs.put(qp, queuePair);
    }

    void removeQueuePair(long qp) {
        assert holdsControlLock.getAsBoolean();
        queuePairs.remove(qp);
    }

    @Nullable
    VerbsQueuePair queuePairAt(long qp) {
        return queuePairs.get(qp);
    }

    void addCompletionQueue(VerbsCompletionQueue queue) {
        assert holdsControlLock.getAsBoolean();
        completionQueues =
                Stream.concat(completionQueues().stream(), Stream.of(queue)).toList();
    }

    void removeCompletionQueue(VerbsCompletionQueue queue) {
        assert holdsControlLock.getAsBoolean();
        completionQueues =
                completionQueues().stream().filter(other -> other != queue).toList();
    }

    List<VerbsCompletionQueue> completionQueues() {
        return completionQueues;
    }

    /** Returns a number that no SRQ has. It is negative, which marks the SRQ's work request ids. */
    int unusedSrqNumber() {
        assert holdsControlLock.getAsBoolean();
        int number = Integer.MIN_VALUE;
        while (srqs.get(number) != null) {
            number++;
        }
        return number;
    }

    void addSrq(int number, VerbsSrq srq) {
        assert holdsControlLock.getAsBoolean();
        srqs.put(number, srq);
    }

    void removeSrq(int number) {
        assert holdsControlLock.getAsBoolean();
        srqs.remove(number);
    }

    @Nullable
    VerbsSrq srq(int number) {
        return srqs.get(number);
    }

    /** Lets every queue retain the memory of a deregistered region. See {@link VerbsCompletionQueue#regionClosed}. */
    void regionClosed(Registration region, Object memory) {
        completionQueues.forEach(queue -> queue.regionClosed(region, memory));
        srqs.values().forEach(srq -> srq.retainIfInUse(region, memory));
    }

    /** Waits until every post and poll that is under way has ended, like an RCU grace period. */
    void awaitGracePeriod() {
        completionQueues.forEach(queue -> queue.lock().awaitCurrentHolder());
    }
}
