package org.jdapl.internal.common.concurrent;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** The lock excludes while its bias is won and lost. */
public final class QueueLockStress {
    static {
        Membarrier.prepare();
        Membarrier.awaitPrepared();
        if (!Membarrier.isAvailable()) {
            throw new IllegalStateException("this kernel refuses membarrier, so no thread would get the bias");
        }
    }

    private QueueLockStress() {}

    static class Guarded {
        /** Each holder gets the bias as it leaves. */
        final QueueLock lock = new QueueLock(1, 1);

        int count;

        void increment() {
            lock.lock();
            count++;
            lock.unlock();
        }

        void incrementByTrying() {
            if (!lock.tryLock()) {
                lock.lock();
            }
            count++;
            lock.unlock();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"5"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "Two threads held the lock.")
    public static class BiasExcludesOtherThreads {
        private final Guarded guarded = new Guarded();

        @Actor
        public void first() {
            guarded.increment();
            guarded.increment();
            guarded.incrementByTrying();
        }

        @Actor
        public void second() {
            guarded.incrementByTrying();
            guarded.increment();
        }

        @Arbiter
        public void total(I_Result result) {
            result.r1 = guarded.count;
        }
    }
}
