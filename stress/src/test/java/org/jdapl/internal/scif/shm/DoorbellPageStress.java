package org.jdapl.internal.scif.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.BitSet;
import org.jdapl.internal.common.buffer.RawMemory;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** No thread sleeps through a ring of the bell. */
public final class DoorbellPageStress {
    private static final long TOKEN = DoorbellPage.token(0, 0, false);

    private DoorbellPageStress() {}

    private static DoorbellPage newBell() {
        return new DoorbellPage(ScratchMemory.LAND, ScratchMemory.nextOffset());
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The waiter would sleep.")
    public static class WaiterSeesTheRingOrIsWoken {
        private final DoorbellPage bell = newBell();

        @Actor
        public void ring() {
            bell.ring(TOKEN);
        }

        @Actor
        public void prepareToSleep(ZZ_Result result) {
            DoorbellPage.setSleeping(bell.queue(0), true);
            result.r1 = DoorbellPage.wasRung(bell.queue(0));
        }

        @Arbiter
        public void futexHasChanged(ZZ_Result result) {
            result.r2 = RawMemory.getInt(bell.queue(0)) == 0;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The progress thread would sleep.")
    public static class ProgressThreadSeesTheRingOrIsWoken {
        private final DoorbellPage bell = newBell();

        @Actor
        public void ring() {
            bell.ring(TOKEN);
        }

        @Actor
        public void prepareToSleep(ZZ_Result result) {
            bell.swapProgressState(DoorbellPage.ASLEEP);
            result.r1 = DoorbellPage.wasRung(bell.queue(0));
        }

        @Arbiter
        public void futexHasChanged(ZZ_Result result) {
            result.r2 = RawMemory.getInt(bell.progressFutex()) != DoorbellPage.ASLEEP;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The progress thread would sleep.")
    public static class ProgressThreadSeesAHotLaneOrIsWoken {
        private final DoorbellPage bell = newBell();
        private boolean heated;

        @Actor
        public void heat() {
            heated = true;
            bell.startTicking();
        }

        @Actor
        public void prepareToSleep(ZZ_Result result) {
            bell.swapProgressState(DoorbellPage.ASLEEP);
            result.r1 = heated;
        }

        @Arbiter
        public void futexHasChanged(ZZ_Result result) {
            result.r2 = RawMemory.getInt(bell.progressFutex()) != DoorbellPage.ASLEEP;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The ring was lost.")
    public static class RingIsTakenOrLeftForTheNextPoll {
        private final DoorbellPage bell = newBell();

        public RingIsTakenOrLeftForTheNextPoll() {
            bell.ring(DoorbellPage.token(0, 1, false));
        }

        @Actor
        public void ring() {
            bell.ring(TOKEN);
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
            DoorbellPage.takeRung(bell.queue(0), rung::set);
            return rung.get(0);
        }
    }
}
