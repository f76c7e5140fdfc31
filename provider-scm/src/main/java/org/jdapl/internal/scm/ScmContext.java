package org.jdapl.internal.scm;

import java.util.List;
import java.util.Set;
import org.jdapl.internal.common.cm.AbstractCmConnection;
import org.jdapl.internal.common.cm.Negotiation;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.Device;

/**
 * What the listeners and connections of one adapter share.
 *
 * @param connections the connections that have not ended
 */
record ScmContext(
        Device device,
        ScmAddressing addressing,
        Scheduler scheduler,
        Log log,
        Negotiation negotiation,
        SelectorLoop selectorLoop,
        Set<AbstractCmConnection> connections) {
    boolean holdsControlLock() {
        return scheduler.holdsControlLock();
    }

    void add(AbstractCmConnection connection) {
        assert holdsControlLock();
        connections.add(connection);
    }

    void remove(AbstractCmConnection connection) {
        assert holdsControlLock();
        connections.remove(connection);
    }

    /** Closes the connections that are left. */
    void close() {
        assert holdsControlLock();
        List.copyOf(connections).forEach(AbstractCmConnection::close);
    }
}
