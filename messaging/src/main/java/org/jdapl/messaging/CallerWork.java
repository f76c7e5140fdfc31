package org.jdapl.messaging;

import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.messaging.CompletionOrder.Publisher;
import org.jspecify.annotations.Nullable;

/** The parts of a messenger's work that a thread of the application does itself, when it sends, receives or waits. */
final class CallerWork {
    private final MessengerLoop loop;
    private final LoopLock lock;
    private final CommandQueue commands;
    private final Leadership leadership;

    /** The id of the thread that has waited for its latest receive, or 0. It is a hint, which needs no lock. */
    private long receiveWaiter;

    CallerWork(MessengerLoop loop, LoopLock lock, CommandQueue commands) {
        this.loop = loop;
        this.lock = lock;
        this.commands = commands;
        leadership = loop.leadership;
    }

    /** Transmits a message on the calling thread, unless another thread is at work. */
    void send(PendingSend message) {
        // A virtual thread that parked with the lock or the lead might not get a carrier again for long.
        if (Threads.isCurrentVirtual() || !lock.tryLock()) {
            loop.submit(message);
            return;
        }
        boolean begun = false;
        boolean leaderHasWork = true;
        boolean congested = false;
        try {
            if (!loop.isOver()) {
                loop.timers.expireClock();
                commands.runSome();
                if (commands.isEmpty() && !loop.isClosing()) {
                    begun = true;
                    message.run();
                }
                if (!message.awaitsBatch) {
                    loop.sessions.transmit();
                    congested = message.session != null && message.session.needsAcks();
                }
                leaderHasWork = loop.noteWorkLeft();
            }
        } catch (RuntimeException | Error e) {
            loop.stop(e);
        } finally {
            lock.unlock();
        }
        if (!begun) {
            loop.submit(message);
        } else if (leaderHasWork) {
            leadership.wakeUpLeader();
        }
        if (congested && loop.transport.pollsWithoutWaiting) {
            takeAcks();
        }
    }

    /** Posts a receive. A thread that is about to wait for it takes an unexpected message at once. */
    CompletableFuture<Message> receive(@Nullable String peer, long tag) {
        boolean willWait = receiveWaiter == currentId();
        receiveWaiter = 0;
        Message message =
                willWait && loop.matcher.unexpected.mayHaveAny() && !loop.isPollDue() ? tryTake(peer, tag) : null;
        if (message != null) {
            loop.countWaitWithoutPoll();
            return new CompletedReceive(loop, message);
        }
        PostedReceive receive = new PostedReceive(loop, peer, tag);
        loop.submit(receive);
        return receive;
    }

    void noteReceiveAwaited() {
        receiveWaiter = currentId();
    }

    /**
     * Leads until a future is done, the time is over, or only the messenger's own thread can go on.
     *
     * @return the time that is left
     */
    long workUntilDone(MessengerFuture<?> future, long nanos) throws InterruptedException {
        if (future instanceof PostedReceive) {
            noteReceiveAwaited();
        }
        if (future.isDone() || loop.holdsLock() || !MessengerThreads.maySleepInDevice() || loop.needsOwnThread()) {
            return nanos;
        }
        // Most waits have no limit, and need not read the clock for one.
        long start = nanos == Long.MAX_VALUE ? 0 : System.nanoTime();
        long left = nanos;
        if (!leadership.tryLeadAsApplication()) {
            boolean leads = leadership.tryTakeOver(future, nanos);
            left = timeLeft(nanos, start);
            if (!leads) {
                return left;
            }
        }
        try {
            while (!loop.needsOwnThread()) {
                loop.cycle(Publisher.WAITING_CALLER, future, left);
                if (future.isDone()) {
                    break;
                }
                left = timeLeft(nanos, start);
                if (left <= 0) {
                    break;
                }
            }
            return left;
        } finally {
            resign();
        }
    }

    @SuppressWarnings("deprecation") // Java 17 has no threadId.
    private static long currentId() {
        return Thread.currentThread().getId();
    }

    private static long timeLeft(long nanos, long start) {
        return nanos == Long.MAX_VALUE ? nanos : Math.max(nanos, 0) - (System.nanoTime() - start);
    }

    /** Takes an unexpected message, if no earlier call or callback is outstanding. */
    private @Nullable Message tryTake(@Nullable String peer, long tag) {
        if (!lock.tryLock()) {
            return null;
        }
        Message message = null;
        boolean leaderHasWork = false;
        try {
            if (!loop.isClosing() && !loop.isOver() && commands.isEmpty() && loop.completions.isEmpty()) {
                message = loop.matcher.take(peer, tag);
                leaderHasWork = loop.matcher.admissions.mayResume() && loop.noteWorkLeft();
            }
        } catch (RuntimeException | Error e) {
            loop.stop(e);
        } finally {
            lock.unlock();
        }
        if (leaderHasWork) {
            leadership.wakeUpLeader();
        }
        return message;
    }

    /** Takes the events that are there, so that a stream of sends opens its own window. */
    private void takeAcks() {
        if (leadership.tryLeadAsApplication()) {
            try {
                if (!loop.needsOwnThread()) {
                    loop.cycle(Publisher.SENDING_CALLER, null, 0);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                resign();
            }
        }
    }

    private void resign() {
        if (loop.needsOwnThread()) {
            leadership.callOwnThread();
        }
        leadership.resignAsApplication();
    }
}
