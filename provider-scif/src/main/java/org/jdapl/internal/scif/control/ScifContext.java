package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.scif.shm.DoorbellPage;

/**
 * The services that all parts of one {@code scif0} adapter share. The monitor of this object is the <em>device
 * monitor</em>, which guards all state that is not on the data path.
 */
public final class ScifContext {
    private final Log log;
    private final EpollLoop loop;
    private final DoorbellPage doorbellPage;
    private final RetryTimer timer;
    private final Unmapper unmapper = new Unmapper();
    private final ShortageThrottle channelThrottle = new ShortageThrottle();
    private final ShortageThrottle regionThrottle = new ShortageThrottle();
    private final List<QueueLock> queueLocks = new CopyOnWriteArrayList<>();

    @GuardedBy("this")
    private final Set<PeerSocket> unmarkingPeers = new HashSet<>();

    private volatile boolean allPeersMarkQueues = true;

    public ScifContext(Log log, EpollLoop loop, DoorbellPage doorbellPage) {
        this.log = log;
        this.loop = loop;
        this.doorbellPage = doorbellPage;
        timer = new RetryTimer(loop);
    }

    Log log() {
        return log;
    }

    /** Returns the loop that serves the adapter's sockets. */
    public EpollLoop loop() {
        return loop;
    }

    public RetryTimer timer() {
        return timer;
    }

    /** Regions are refused sooner than channels, so each kind has its own throttle. */
    ShortageThrottle channelThrottle() {
        return channelThrottle;
    }

    ShortageThrottle regionThrottle() {
        return regionThrottle;
    }

    Unmapper unmapper() {
        return unmapper;
    }

    /** Returns this adapter's own doorbell page. */
    public DoorbellPage doorbellPage() {
        return doorbellPage;
    }

    /** Tells whether every peer marks the queues whose doorbells it rings. See {@link DoorbellPage}. */
    public boolean allPeersMarkQueues() {
        return allPeersMarkQueues;
    }

    synchronized void setMarksQueues(PeerSocket peer, boolean marks) {
        if (marks) {
            unmarkingPeers.remove(peer);
        } else {
            unmarkingPeers.add(peer);
        }
        allPeersMarkQueues = unmarkingPeers.isEmpty();
    }

    /** Includes the lock of a new completion queue in {@link #awaitGracePeriod}. */
    public void addQueueLock(QueueLock lock) {
        queueLocks.add(lock);
    }

    public void removeQueueLock(QueueLock lock) {
        queueLocks.remove(lock);
    }

    /**
     * Waits until every queue lock has been free once, like an RCU grace period. Afterwards no thread still uses what
     * the caller removed from the data path's tables before this call.
     */
    public void awaitGracePeriod() {
        assert HeldLocks.none();
        queueLocks.forEach(QueueLock::awaitCurrentHolder);
    }
}
