package org.jdapl.internal.nio.move;

import java.util.concurrent.TimeUnit;
import org.jdapl.internal.channel.wait.TaskThread;
import org.jdapl.internal.common.config.Log;

/**
 * What the connections of one provider share.
 *
 * @param tasks opens the entries, and makes and answers the offers
 */
record MoveContext(NioSettings settings, TaskThread tasks, MoveCounters counters, ExitHook exit, Log log) {
    /** A move that takes longer is given up, and its connection stays on TCP. */
    static final long HANDSHAKE_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** Shows trouble that the user may want to mend. */
    void report(String problem) {
        if (counters.setProblem(problem)) {
            log.warn(problem);
        }
    }
}
