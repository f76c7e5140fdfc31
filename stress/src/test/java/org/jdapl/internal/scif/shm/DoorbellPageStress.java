package org.jdapl.internal.scif.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.BitSet;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.DoorbellBlock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** No thread sleeps through a ring of the doorbell. */
public final class DoorbellPageStress {
    private static final long REQUEST = DoorbellPage.wakeUpRequest(0, 0, false);

    private DoorbellPageStress() {}

    private static boolean takesTheMark(DoorbellPage page) {
        BitSet marked = new BitSet();
        page.drainMarks(marked::set);
        return marked.get(0);
    }

    private static DoorbellPage newPage() {
        return new DoorbellPage(ScratchMemory.MEMORY, ScratchMemory.nextOffset());
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The waiter would sleep.")
    public static class WaiterSeesTheRingOrIsWoken {
        private final DoorbellPage doorbellPage = newPage();

        @Actor
        public void ring() {
            doorbellPage.ring(REQUEST);
        }

        @Actor
        public void prepareToSleep(ZZ_Result result) {
            DoorbellPage.setSleeping(doorbellPage.block(0), true);
            result.r1 = DoorbellBlock.hasPending(doorbellPage.block(0));
        }

        @Arbiter
        public void futexHasChanged(ZZ_Result result) {
            result.r2 = RawMemory.getInt(doorbellPage.block(0)) == 0;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The progress thread would sleep.")
    public static class ProgressThreadSeesTheRingOrIsWoken {
        private final DoorbellPage doorbellPage = newPage();

        @Actor
        public void ring() {
            doorbellPage.ring(REQUEST);
        }

        @Actor
        public void prepareToSleep(ZZ_Result result) {
            doorbellPage.swapProgressState(DoorbellPage.ASLEEP);
            result.r1 = takesTheMark(doorbellPage) && DoorbellBlock.hasPending(doorbellPage.block(0));
        }

        @Arbiter
        public void futexHasChanged(ZZ_Result result) {
            result.r2 = RawMemory.getInt(doorbellPage.progressFutex()) != DoorbellPage.ASLEEP;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The progress thread would sleep.")
    public static class ProgressThreadSeesAnActiveEndOrIsWoken {
        private final DoorbellPage doorbellPage = newPage();
        private boolean activated;

        @Actor
        public void activate() {
            activated = true;
            doorbellPage.startPeriodicPoll(0);
        }

        @Actor
        public void prepareToSleep(ZZ_Result result) {
            doorbellPage.swapProgressState(DoorbellPage.ASLEEP);
            result.r1 = takesTheMark(doorbellPage) && activated;
        }

        @Arbiter
        public void futexHasChanged(ZZ_Result result) {
            result.r2 = RawMemory.getInt(doorbellPage.progressFutex()) != DoorbellPage.ASLEEP;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The ring was lost.")
    public static class RingIsTakenOrLeftForTheNextPoll {
        private final DoorbellPage doorbellPage = newPage();

        public RingIsTakenOrLeftForTheNextPoll() {
            doorbellPage.ring(DoorbellPage.wakeUpRequest(0, 1, false));
        }

        @Actor
        public void ring() {
            doorbellPage.ring(REQUEST);
        }

        @Actor
        public void poll(ZZ_Result result) {
            result.r1 = takesTheRing();
        }

        @Arbiter
        public void pollAgain(ZZ_Result result) {
            result.r2 = takesTheRing();
        }

        private boolean takesTheRing() {
            BitSet rung = new BitSet();
            DoorbellBlock.drainPending(doorbellPage.block(0), rung::set);
            return rung.get(0);
        }
    }
}
