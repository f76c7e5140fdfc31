package org.jdapl.internal.scif;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.jdapl.internal.common.os.RawMemory;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** How a responder stops its peer's direct copies. */
public final class ChannelStress {
    private ChannelStress() {}

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A copy ran that the responder did not wait for.")
    public static class CopyIsPreventedOrSeen {
        private final Channel channel = new Channel(Channel.Kind.RELIABLE, Plots.LAND, Plots.nextOffset());

        @Actor
        public void copy(ZZ_Result result) {
            result.r1 = !channel.beginCopy();
        }

        @Actor
        public void stop(ZZ_Result result) {
            channel.setVerdict(Channel.STOPPED);
            result.r2 = channel.isCopying();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"-1", "7"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A copy went on after its end.")
    public static class CopyEndsAfterItsStores {
        private final Channel channel = new Channel(Channel.Kind.RELIABLE, Plots.LAND, Plots.nextOffset());
        private final long target = Plots.nextAddress();

        public CopyEndsAfterItsStores() {
            channel.beginCopy();
        }

        @Actor
        public void copy() {
            RawMemory.putLong(target, 7);
            channel.endCopy();
        }

        @Actor
        public void reuse(J_Result seen) {
            seen.r1 = channel.isCopying() ? -1 : RawMemory.getLong(target);
        }
    }
}
