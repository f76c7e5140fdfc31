package org.jdapl.internal.scif.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.jdapl.internal.common.buffer.RawMemory;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** How a responder stops its peer's direct copies. */
public final class SharedChannelStress {
    private SharedChannelStress() {}

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A copy ran that the responder did not wait for.")
    public static class CopyIsPreventedOrSeen {
        private final SharedChannel channel =
                new SharedChannel(SharedChannel.Kind.RELIABLE, ScratchMemory.MEMORY, ScratchMemory.nextOffset());

        @Actor
        public void copy(ZZ_Result result) {
            result.r1 = !channel.beginCopy();
        }

        @Actor
        public void stop(ZZ_Result result) {
            channel.setResponderStatus(SharedChannel.STOPPED);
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
        private final SharedChannel channel =
                new SharedChannel(SharedChannel.Kind.RELIABLE, ScratchMemory.MEMORY, ScratchMemory.nextOffset());
        private final long target = ScratchMemory.nextAddress();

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
