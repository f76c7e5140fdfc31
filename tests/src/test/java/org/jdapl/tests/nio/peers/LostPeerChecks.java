package org.jdapl.tests.nio.peers;

import static org.jdapl.tests.support.Waiting.QUIET;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A peer of a moved connection that is killed, or that stops reading. */
public final class LostPeerChecks extends PeersCase {
    private static final int RING_SIZE = 64 << 10;
    private static final String SMALL_RING = "jdapl.nio.ring.size=" + RING_SIZE;
    private static final int UNREAD = 1000;
    private static final int ATTEMPTS = 20_000;
    private static final int HEAP_SLACK = 256 << 10;

    /** Where the survivor sleeps when its peer dies. */
    public enum Sleep {
        READ,
        WRITE,
        SELECT_TO_READ,
        SELECT_TO_WRITE
    }

    @DataProvider
    public static Object[][] sleeps() {
        return new Object[][] {
            {Role.CLIENT, Sleep.READ},
            {Role.SERVER, Sleep.WRITE},
            {Role.SERVER, Sleep.SELECT_TO_READ},
            {Role.CLIENT, Sleep.SELECT_TO_WRITE}
        };
    }

    @Test(dataProvider = "sleeps")
    public void aKillResetsASleepingPeerWithinASecond(Role role, Sleep sleep) throws IOException {
        JdaplProgram survivor = start(FORCED, SMALL_RING);
        JdaplProgram victim = start(FORCED, SMALL_RING);
        Connection connection = role.connect(survivor, victim, LOOPBACK);
        connection.assertCarriesOverJdapl(UNREAD);
        long pid = victim.ask(sockets -> ProcessHandle.current().pid());
        Duration delay = role.own(connection).ask(stream -> timeToReset(stream, sleep, pid));
        assertTrue(delay.compareTo(Duration.ofSeconds(1)) < 0, "the reset came after " + delay);
    }

    @Test(groups = Groups.SMOKE)
    public void whatAKilledPeerHasWrittenComesBeforeTheReset() throws IOException {
        JdaplProgram survivor = start(FORCED);
        JdaplProgram victim = start(FORCED);
        Connection connection = Role.SERVER.connect(survivor, victim, LOOPBACK);
        connection.client().send(UNREAD);
        victim.kill();
        connection.server().expect(UNREAD);
        connection.server().expectReset();
        assertEquals(survivor.counts().movedReceived(), UNREAD);
    }

    @Test
    public void aKillAfterAHalfCloseStillEndsTheStreamCleanly() throws IOException {
        JdaplProgram survivor = start(FORCED);
        JdaplProgram victim = start(FORCED);
        Connection connection = Role.CLIENT.connect(survivor, victim, LOOPBACK);
        connection.server().send(UNREAD);
        connection.server().shutdownOutput();
        victim.kill();
        connection.client().expect(UNREAD);
        connection.client().expectEnd();
        assertEquals(survivor.counts().movedReceived(), UNREAD);
    }

    @DataProvider
    public static Object[] wholeProcessOrNot() {
        return new Object[] {false, true};
    }

    @Test(dataProvider = "wholeProcessOrNot")
    public void aReaderThatStopsHoldsTheWriterWithNoGrowth(boolean wholeProcess) throws IOException {
        JdaplProgram writer = start(FORCED, SMALL_RING);
        JdaplProgram reader = start(FORCED, SMALL_RING);
        Connection connection = Role.CLIENT.connect(writer, reader, LOOPBACK);
        connection.assertCarriesOverJdapl(UNREAD);
        if (wholeProcess) {
            reader.pause();
        }
        int taken = connection.client().ask(stream -> {
            int full = fill(stream);
            assertHeld(stream);
            return full;
        });
        assertTrue(taken > RING_SIZE / 2, "the ring has taken only " + taken);
        if (wholeProcess) {
            reader.resume();
        }
        connection.server().expect(taken);
        connection.client().run(stream -> stream.channel().configureBlocking(true));
        connection.assertCarriesOverJdapl(BULK);
    }

    /** Writes until the channel takes no more, and leaves it non-blocking. */
    private static int fill(PatternStream stream) throws IOException {
        stream.channel().configureBlocking(false);
        int total = 0;
        // A short write needs no padding, so it may fit where a long one does not.
        for (int length : new int[] {UNREAD, 1}) {
            for (int taken; (taken = stream.write(length)) > 0; ) {
                total += taken;
                assertTrue(total <= RING_SIZE, "the channel takes more than its ring holds");
            }
        }
        return total;
    }

    private static void assertHeld(PatternStream stream) throws IOException {
        try (Selector selector = Selector.open()) {
            stream.channel().register(selector, SelectionKey.OP_WRITE);
            assertEquals(selector.select(QUIET.toMillis()), 0);
            long heap = Holdings.now().heap();
            for (int i = 0; i < ATTEMPTS; i++) {
                assertEquals(stream.write(UNREAD), 0);
                assertEquals(selector.selectNow(), 0);
            }
            long growth = Holdings.now().heap() - heap;
            assertTrue(growth < HEAP_SLACK, "the heap has grown by " + growth);
        }
    }

    /** Kills the peer once a thread sleeps for it, and returns the time from the signal until that thread's failure. */
    private static Duration timeToReset(PatternStream stream, Sleep sleep, long pid) throws IOException {
        boolean writes = sleep == Sleep.WRITE || sleep == Sleep.SELECT_TO_WRITE;
        boolean blocks = sleep == Sleep.READ || sleep == Sleep.WRITE;
        if (writes) {
            fill(stream);
        }
        stream.channel().configureBlocking(blocks);
        Background<Long> sleeper = Background.asleepIn(() -> {
            if (writes) {
                expectThrows(IOException.class, () -> await(stream, SelectionKey.OP_WRITE));
            } else {
                expectThrows(SocketException.class, () -> await(stream, SelectionKey.OP_READ));
            }
            return System.nanoTime();
        });
        ProcessHandle victim = ProcessHandle.of(pid).orElseThrow();
        long start = System.nanoTime();
        assertTrue(victim.destroyForcibly());
        return Duration.ofNanos(sleeper.result() - start);
    }

    /** Waits until one read or write can be made, and makes it. {@link Background#asleepIn} looks for this name. */
    private static void await(PatternStream stream, int operation) throws IOException {
        if (!stream.channel().isBlocking()) {
            try (Selector selector = Selector.open()) {
                stream.channel().register(selector, operation);
                assertEquals(selector.select(), 1);
            }
        }
        if (operation == SelectionKey.OP_READ) {
            stream.read(1);
        } else {
            stream.write(1);
        }
    }
}
