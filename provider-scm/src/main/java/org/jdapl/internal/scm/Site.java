package org.jdapl.internal.scm;

import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.handshake.HandshakeContext;
import org.jdapl.internal.common.handshake.Negotiation;
import org.jdapl.internal.common.handshake.Scheduler;

/**
 * What the sockets of one adapter share.
 *
 * @param sessions those that are not over
 */
record Site(HandshakeContext context, Negotiation negotiation, Watcher watcher, Set<Session> sessions) {
    Scheduler.Timer after(long millis, Runnable task) {
        return context.scheduler().schedule(TimeUnit.MILLISECONDS.toNanos(millis), task);
    }
}
