package org.jdapl.tools.dtestcm;

import java.util.Optional;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.tools.common.Connections;
import org.jdapl.tools.common.Meeting;
import org.jdapl.tools.common.Spin;

/** Polls for an event, or with {@code -w} sleeps, for as long as the peer lives. */
final class Waiter implements Connections.Wait {
    private final Meeting meeting;
    private final boolean sleeps;
    private long emptyPolls;

    Waiter(Meeting meeting, boolean sleeps) {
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
            if (Spin.pause(spins)) {
                meeting.requirePeer();
            }
        }
    }

    long emptyPolls() {
        return emptyPolls;
    }
}
