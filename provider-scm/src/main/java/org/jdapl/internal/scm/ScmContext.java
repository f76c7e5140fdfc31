package org.jdapl.internal.scm;

import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.Negotiation;
import org.jdapl.internal.common.cm.Scheduler;

/**
 * What the sockets of one adapter share.
 *
 * @param sessions those that are not over
 */
record ScmContext(CmContext context, Negotiation negotiation, SelectorLoop watcher, Set<ScmConnection> sessions) {
    Scheduler.Timer after(long millis, Runnable task) {
        return context.scheduler().schedule(TimeUnit.MILLISECONDS.toNanos(millis), task);
    }
}
