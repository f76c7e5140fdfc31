package org.jdapl.messaging;

import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/** A messenger's clock, and its timers in the order of their deadlines. The messenger's lock guards both. */
final class TimerQueue {
    /** Datagrams get their turn after this many timers. */
    private static final int TIMERS_PER_CYCLE = 256;

    private static final long NEVER_NANOS = TimeUnit.DAYS.toNanos(3650);

    private final NavigableSet<Timer> pending = new TreeSet<>();
    private long now = System.nanoTime();
    private final long never = now + NEVER_NANOS;
    private long nextDeadline = never;
    private boolean clockIsStale;
    private long serials;

    /** An action that can be scheduled again and again. It may run too early, and must then schedule itself again. */
    final class Timer implements Comparable<Timer> {
        private final long serial = serials++;
        private final Runnable action;
        private long deadline;
        private boolean set;

        private Timer(Runnable action) {
            this.action = action;
        }

        boolean isSet() {
            return set;
        }

        /** Schedules the action for a time, unless it is due by then anyway. */
        void at(long time) {
            if (!set || time - deadline < 0) {
                cancel();
                deadline = time;
                pending.add(this);
                set = true;
                updateNextDeadline();
            }
        }

        void after(long nanos) {
            at(now() + nanos);
        }

        void cancel() {
            if (set) {
                set = false;
                pending.remove(this);
                updateNextDeadline();
            }
        }

        @Override
        public int compareTo(Timer other) {
            return deadline == other.deadline
                    ? Long.compare(serial, other.serial)
                    : Long.signum(deadline - other.deadline);
        }
    }

    Timer newTimer(Runnable action) {
        return new Timer(action);
    }

    /** Returns the time, which is read at most once after each call of {@link #expireClock}. */
    long now() {
        if (clockIsStale) {
            clockIsStale = false;
            now = System.nanoTime();
        }
        return now;
    }

    /** Takes a recent time in place of a new reading. */
    void advanceClock(long recent) {
        clockIsStale = false;
        now = recent - now > 0 ? recent : now;
    }

    void expireClock() {
        clockIsStale = true;
    }

    /** Returns a time in the far future if no timer is set. */
    long nextDeadline() {
        return nextDeadline;
    }

    void runDue() {
        for (int i = 0; i < TIMERS_PER_CYCLE && now() - nextDeadline >= 0; i++) {
            Timer timer = pending.first();
            timer.cancel();
            timer.action.run();
        }
    }

    private void updateNextDeadline() {
        nextDeadline = pending.isEmpty() ? never : pending.first().deadline;
    }
}
