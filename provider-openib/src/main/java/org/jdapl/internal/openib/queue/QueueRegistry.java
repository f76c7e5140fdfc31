package org.jdapl.internal.openib.queue;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.device.work.Registration;
import org.jspecify.annotations.Nullable;

/** The live QPs, CQs and SRQs of one device. Any thread may change them, and readers take no lock. */
final class QueueRegistry {
    /** The QPs, by the address of their {@code ibv_qp}. */
    private final Map<Long, VerbsQueuePair> queuePairs = new ConcurrentHashMap<>();

    private final ConcurrentIntMap<VerbsSrq> srqs = new ConcurrentIntMap<>();

    /** A copy-on-write list, whose readers allocate nothing. */
    private volatile List<VerbsCompletionQueue> completionQueues = List.of();

    void addQueuePair(long qp, VerbsQueuePair queuePair) {
        queuePairs.put(qp, queuePair);
    }

    void removeQueuePair(long qp) {
        queuePairs.remove(qp);
    }

    @Nullable
    VerbsQueuePair queuePairAt(long qp) {
        return queuePairs.get(qp);
    }

    Collection<VerbsQueuePair> queuePairs() {
        return queuePairs.values();
    }

    synchronized void addCompletionQueue(VerbsCompletionQueue queue) {
        completionQueues =
                Stream.concat(completionQueues().stream(), Stream.of(queue)).toList();
    }

    synchronized void removeCompletionQueue(VerbsCompletionQueue queue) {
        completionQueues =
                completionQueues().stream().filter(other -> other != queue).toList();
    }

    List<VerbsCompletionQueue> completionQueues() {
        return completionQueues;
    }

    /** Adds an SRQ and returns its number, which is negative and so marks the SRQ's work request ids. */
    synchronized int addSrq(VerbsSrq srq) {
        int number = Integer.MIN_VALUE;
        while (srqs.get(number) != null) {
            number++;
        }
        srqs.put(number, srq);
        return number;
    }

    synchronized void removeSrq(int number) {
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
