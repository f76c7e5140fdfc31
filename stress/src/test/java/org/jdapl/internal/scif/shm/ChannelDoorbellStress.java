package org.jdapl.internal.scif.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.jdapl.internal.common.buffer.RawMemory;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** An end that stops polling either sees the other end's publish or is woken up. */
public final class ChannelDoorbellStress {
    private ChannelDoorbellStress() {}

    static class Ends {
        private final long base = ScratchMemory.nextAddress();
        final long consumerWords = base + 128;
        private final long message = base + 256;
        final ChannelDoorbell producer = new ChannelDoorbell(base, consumerWords);
        final ChannelDoorbell consumer = new ChannelDoorbell(consumerWords, base);

        void publish() {
            RawMemory.putLongRelease(message, 1);
        }

        boolean armAndCheck() {
            consumer.arm(1);
            return sawPublish();
        }

        boolean sawPublish() {
            return RawMemory.getLongAcquire(message) != 0;
        }

        void publishUnrequested(int count) {
            for (int i = 0; i < count; i++) {
                producer.published();
            }
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The publish was lost.")
    public static class PublishIsSeenOrRung {
        private final Ends ends = new Ends();

        @Actor
        public void publish(ZZ_Result result) {
            ends.publish();
            result.r1 = ends.producer.published();
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.armAndCheck();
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
        public void publish(ZZ_Result result) {
            ends.publish();
            result.r1 = ChannelDoorbell.isWakeUpRequested(ends.consumerWords);
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.armAndCheck();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The publish was lost even once its end had flushed the doorbell.")
    public static class UnfencedPublishIsSeenOrRungOnFlush {
        private final Ends ends = new Ends();

        public UnfencedPublishIsSeenOrRungOnFlush() {
            ends.publishUnrequested(ChannelDoorbell.PUBLISHES_BEFORE_ELISION);
        }

        @Actor
        public void publish(ZZ_Result result) {
            ends.publish();
            result.r1 = ends.producer.published() || ends.producer.flush();
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.armAndCheck();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The consumer neither saw the publish nor knew that it should spin.")
    public static class ElisionIsAnnouncedBeforeItBegins {
        private final Ends ends = new Ends();

        public ElisionIsAnnouncedBeforeItBegins() {
            ends.publishUnrequested(ChannelDoorbell.PUBLISHES_BEFORE_ELISION - 1);
        }

        @Actor
        public void publish(ZZ_Result result) {
            boolean rung = ends.producer.published();
            ends.publish();
            result.r1 = rung || ends.producer.published();
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.consumer.arm(1) || ends.sawPublish();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The publish was lost between two wake-up requests.")
    public static class UnfencedPublishIsSeenOrRungWhileTheRequestChanges {
        private final Ends ends = new Ends();

        public UnfencedPublishIsSeenOrRungWhileTheRequestChanges() {
            ends.publishUnrequested(ChannelDoorbell.PUBLISHES_BEFORE_ELISION);
            ends.consumer.arm(2);
        }

        @Actor
        public void publish(ZZ_Result result) {
            ends.publish();
            result.r1 = ends.producer.published() && ChannelDoorbell.takeWakeUpRequest(ends.consumerWords) != 0;
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.armAndCheck();
        }
    }
}
