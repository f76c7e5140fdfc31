package org.jdapl.tools.dtest.cm;

import java.util.Optional;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.pair.OutOfBandSync;
import org.jdapl.tools.pair.SpinWait;

/** Polls for an event, or with {@code -w} sleeps, for as long as the peer lives. */
final class DtestcmWaiter implements ConnectionSet.Wait {
    private final OutOfBandSync meeting;
    private final boolean sleeps;
    private long emptyPolls;

    DtestcmWaiter(OutOfBandSync meeting, boolean sleeps) {
        this.meeting = meeting;
        this.sleeps = sleeps;
    }

    @Override
    public Event next(EventDispatcher dispatcher) throws InterruptedException {
        if (sleeps) {
            return meeting.await(dispatcher);
        }
        for (long spins = 0; ; spins++) {
            Optional<Event> event = dispatcher.poll();
            if (event.isPresent()) {
                return event.get();
            }
            emptyPolls++;
            if (SpinWait.pause(spins)) {
                meeting.requirePeer();
            }
        }
    }

    long emptyPolls() {
        return emptyPolls;
    }
}
