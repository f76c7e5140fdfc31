package org.jdapl.internal.scif.queue;

import static org.jdapl.internal.scif.shm.DoorbellPage.POLLING_PERIODICALLY;
import static org.jdapl.internal.scif.shm.DoorbellPage.WAKE_UP_PENDING;
import static org.testng.Assert.assertEquals;

import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.testng.annotations.Test;

public final class ScifCompletionQueueTest {
    @Test
    public void newWorkWakesUpTheProgressThreadOnlyIfNoApplicationPolls() {
        assertEquals(progressStateAfterNewWork(false), POLLING_PERIODICALLY);
        assertEquals(progressStateAfterNewWork(true), WAKE_UP_PENDING);
    }

    private static int progressStateAfterNewWork(boolean asyncProgress) {
        try (FileDescriptor file = DoorbellPage.createFile()) {
            DoorbellPage page = new DoorbellPage(file);
            ScifCompletionQueue queue = new ScifCompletionQueue(page, 0, new QueueLock(), closed -> {});
            if (asyncProgress) {
                queue.lock().run(() -> queue.requestAsyncProgress(true));
            }
            page.swapProgressState(POLLING_PERIODICALLY);
            // Nothing polls the queue, so the sender is never called.
            queue.lock().run(() -> queue.addBlockedSender(null));
            int state = page.swapProgressState(POLLING_PERIODICALLY);
            page.unmap();
            return state;
        }
    }
}
