package org.jdapl.internal.scif.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.jdapl.internal.common.buffer.RawMemory;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** An end that stops looking sees the other's step, or is rung. */
public final class ChannelDoorbellStress {
    private ChannelDoorbellStress() {}

    static class Ends {
        private final long base = ScratchMemory.nextAddress();
        final long listenersWords = base + 128;
        private final long step = base + 256;
        final ChannelDoorbell stepper = new ChannelDoorbell(base, listenersWords);
        final ChannelDoorbell listener = new ChannelDoorbell(listenersWords, base);

        void step() {
            RawMemory.putLongRelease(step, 1);
        }

        boolean armAndLook() {
            listener.arm(1);
            return sawStep();
        }

        boolean sawStep() {
            return RawMemory.getLongAcquire(step) != 0;
        }

        void stepUnheard(int steps) {
            for (int i = 0; i < steps; i++) {
                stepper.published();
            }
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The step was lost.")
    public static class StepIsSeenOrRung {
        private final Ends ends = new Ends();

        @Actor
        public void step(ZZ_Result result) {
            ends.step();
            result.r1 = ends.stepper.published();
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.armAndLook();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The datagram was lost.")
    public static class DatagramIsSeenOrRung {
        private final Ends ends = new Ends();

        @Actor
        public void step(ZZ_Result result) {
            ends.step();
            result.r1 = ChannelDoorbell.isWakeUpRequested(ends.listenersWords);
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.armAndLook();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The step was lost even once its end had settled.")
    public static class HastyStepIsSeenOrRungOnSettling {
        private final Ends ends = new Ends();

        public HastyStepIsSeenOrRungOnSettling() {
            ends.stepUnheard(ChannelDoorbell.PUBLISHES_BEFORE_ELISION);
        }

        @Actor
        public void step(ZZ_Result result) {
            ends.step();
            result.r1 = ends.stepper.published() || ends.stepper.flush();
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.armAndLook();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The listener neither saw the step nor knew that it should linger.")
    public static class HasteIsAnnouncedBeforeItBegins {
        private final Ends ends = new Ends();

        public HasteIsAnnouncedBeforeItBegins() {
            ends.stepUnheard(ChannelDoorbell.PUBLISHES_BEFORE_ELISION - 1);
        }

        @Actor
        public void step(ZZ_Result result) {
            boolean rung = ends.stepper.published();
            ends.step();
            result.r1 = rung || ends.stepper.published();
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.listener.arm(1) || ends.sawStep();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The step was lost between two tokens.")
    public static class HastyStepIsSeenOrRungWhileTheTokenChanges {
        private final Ends ends = new Ends();

        public HastyStepIsSeenOrRungWhileTheTokenChanges() {
            ends.stepUnheard(ChannelDoorbell.PUBLISHES_BEFORE_ELISION);
            ends.listener.arm(2);
        }

        @Actor
        public void step(ZZ_Result result) {
            ends.step();
            result.r1 = ends.stepper.published() && ChannelDoorbell.takeWakeUpRequest(ends.listenersWords) != 0;
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.armAndLook();
        }
    }
}
