package org.jdapl.internal.channel.endpoint;

import java.io.IOException;
import java.util.function.Function;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.internal.channel.wait.Progress;
import org.jdapl.internal.channel.wait.TaskThread;

/**
 * What the connections of one network share.
 *
 * @param events gets every event of the network
 * @param tasks runs the library's own steps that may block or need a timer
 * @param callbacks completes the application's futures, and so runs its code
 * @param exceptions turns a failure into what the application sees
 */
public record NetworkContext(
        EventDispatcher events,
        Progress progress,
        TaskThread tasks,
        TaskThread callbacks,
        ConnectionLimits limits,
        NetworkTotals totals,
        Function<Failure, IOException> exceptions) {
    /** Tells whether the adapter is iWARP, on which connections do without immediate data and count each other's receives. */
    public boolean isIwarp() {
        return !events.adapter().attributes().supports(Capability.SEND_WAITS_FOR_RECEIVE);
    }
}
