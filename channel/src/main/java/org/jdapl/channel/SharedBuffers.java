package org.jdapl.channel;

import java.nio.ByteBuffer;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.jvm.ConfinedBuffers;

/** Checks a buffer whose bytes threads of the network will copy later, so that a mistake shows at the call that makes it. */
final class SharedBuffers {
    /** This is never started, and so can own no arena. */
    private static final Thread ANOTHER_THREAD = Threads.detached("unstarted", () -> {});

    private SharedBuffers() {}

    static void requireUsable(ByteBuffer buffer) {
        if (!ConfinedBuffers.isAccessibleBy(buffer, ANOTHER_THREAD)) {
            throw new IllegalArgumentException(
                    "the buffer belongs to a confined arena, so the network's threads cannot copy it; use Arena.ofShared");
        }
        if (buffer.hasRemaining()) {
            // This throws if the arena is closed.
            buffer.get(buffer.position());
        }
    }
}
