package org.jdapl.internal.common.core.event;

import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jspecify.annotations.Nullable;

/**
 * An EVD's place in its CNO, guarded by the EVD's queue lock. An attached EVD is either <em>polled</em> by the CNO or
 * <em>resting</em>. A resting EVD costs the CNO nothing: a thread of the device queues its events, and the first event
 * makes it polled again.
 */
final class CnoLink {
    /** The position among the {@link PolledDispatchers}, whose monitor guards this field. */
    int index;

    /** Whether the EVD has had events since the CNO last looked for unused ones. A race costs only speed. */
    boolean used;

    private final DatEvd dispatcher;
    private final CompletionQueue completionQueue;

    /** Changes under both the control lock and the queue lock, so either is enough to read it. */
    private @Nullable DatCno cno;

    private boolean resting;

    CnoLink(DatEvd dispatcher, CompletionQueue completionQueue) {
        this.dispatcher = dispatcher;
        this.completionQueue = completionQueue;
    }

    @Nullable
    DatCno cno() {
        return cno;
    }

    void attach(DatCno target) {
        cno = target;
        used = true;
        target.polled().add(dispatcher);
    }

    void detach() {
        if (resting) {
            resting = false;
            completionQueue.requestAsyncProgress(false);
        } else if (cno != null) {
            cno.polled().remove(dispatcher);
        }
        cno = null;
    }

    /** Makes the CNO, if there is one, look at the EVD. */
    void signal() {
        if (cno != null) {
            used = true;
            if (resting) {
                resting = false;
                cno.polled().add(dispatcher);
                completionQueue.requestAsyncProgress(false);
            }
            cno.signal();
        }
    }

    /** Like {@link #signal}, but only for an EVD that is resting. */
    void resume() {
        if (resting) {
            signal();
        }
    }

    /** Lets the EVD rest, unless it is ready. Returns false in that case. */
    boolean tryRest(DatCno caller) {
        if (cno != caller || resting || dispatcher.isClosed()) {
            return true;
        }
        completionQueue.requestAsyncProgress(true);
        if (dispatcher.isReadyUnderLock()) {
            completionQueue.requestAsyncProgress(false);
            return false;
        }
        resting = true;
        caller.polled().remove(dispatcher);
        return true;
    }
}
