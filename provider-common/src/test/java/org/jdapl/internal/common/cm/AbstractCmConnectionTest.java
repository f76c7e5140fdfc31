package org.jdapl.internal.common.cm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.QueuePair;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The order in which a connection calls its subclass and its owner. */
public class AbstractCmConnectionTest {
    private final List<String> calls = new ArrayList<>();
    private final List<Runnable> timers = new ArrayList<>();
    private boolean locked;
    private Runnable whenEnded;
    private Connection connection;

    @BeforeMethod
    public void createConnection() {
        calls.clear();
        timers.clear();
        locked = true;
        whenEnded = () -> {};
        connection = new Connection();
    }

    @Test
    public void theOwnerIsNotifiedOnceAndBetweenTheHooks() {
        connection.attach(new Owner());
        connection.establish(new byte[0]);
        connection.disconnect();
        connection.end(EventType.DISCONNECTED, "first");
        connection.end(EventType.BROKEN, "second");
        assertEquals(
                calls,
                List.of("established", "onDisconnect", "onEnd", "DISCONNECTED: first", "afterEnd DISCONNECTING"));
    }

    @Test
    public void theLastHookRunsEvenIfTheOwnerThrows() {
        whenEnded = () -> {
            throw new IllegalStateException("owner");
        };
        connection.attach(new Owner());
        assertThrows(IllegalStateException.class, () -> connection.end(EventType.UNREACHABLE, "gone"));
        assertEquals(calls, List.of("onEnd", "UNREACHABLE: gone", "afterEnd SETTING_UP"));
    }

    @Test
    public void abandoningCancelsAPendingNotification() {
        connection.attach(new Owner());
        connection.endSoon(EventType.UNREACHABLE, "gone");
        connection.abandon();
        assertEquals(timers, List.of());
        assertEquals(calls, List.of("onEnd", "afterEnd SETTING_UP"));
    }

    @Test
    public void aLateAcceptReportsTheEarlierFailureAfterItHasReturned() {
        connection.failRequest("gave up");
        connection.attach(new Owner());
        calls.clear();
        assertFalse(connection.tryAccept(() -> Optional.of("unused"), () -> calls.add("reject")));
        assertEquals(calls, List.of());
        timers.remove(0).run();
        assertEquals(calls, List.of("ACCEPT_COMPLETION_ERROR: gave up"));
    }

    @Test
    public void aCallWithoutTheControlLockFailsAnAssertion() {
        locked = false;
        assertThrows(AssertionError.class, connection::disconnect);
        assertThrows(AssertionError.class, connection::abandon);
        assertThrows(AssertionError.class, connection::close);
    }

    private final class Connection extends AbstractCmConnection {
        Connection() {
            super(new Timers(), Log.QUIET, "the peer");
        }

        @Override
        protected void onDisconnect() {
            calls.add("onDisconnect");
        }

        @Override
        protected void onAbandon() {
            calls.add("onAbandon");
        }

        @Override
        protected void onEnd() {
            calls.add("onEnd");
        }

        @Override
        protected void afterEnd(State previous) {
            calls.add("afterEnd " + previous);
        }
    }

    private final class Timers implements Scheduler {
        @Override
        public void execute(Runnable task) {
            timers.add(task);
        }

        @Override
        public Timer schedule(long nanos, Runnable task) {
            timers.add(task);
            return () -> timers.remove(task);
        }

        @Override
        public boolean holdsControlLock() {
            return locked;
        }
    }

    private final class Owner implements CmEndpoint {
        @Override
        public QueuePair queuePair() {
            throw new UnsupportedOperationException();
        }

        @Override
        public int rdmaReadsIn() {
            return 0;
        }

        @Override
        public int rdmaReadsOut() {
            return 0;
        }

        @Override
        public void connectQueuePair(QueuePair.ConnectParams params) {}

        @Override
        public void established(byte[] privateData) {
            calls.add("established");
        }

        @Override
        public void ended(EventType type, byte[] privateData, String reason) {
            calls.add(type + ": " + reason);
            whenEnded.run();
        }
    }
}
