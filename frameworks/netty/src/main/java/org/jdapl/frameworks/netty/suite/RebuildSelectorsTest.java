package org.jdapl.frameworks.netty.suite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.jdapl.frameworks.netty.Counters;
import org.junit.jupiter.api.Test;

/** A rebuild registers each channel with a new selector and closes the old one. No byte and no readiness may be lost. */
final class RebuildSelectorsTest {
    private static final int CONNECTIONS = 6;
    private static final int REBUILDS = 30;

    @Test
    void movedStreamsLoseNothing() throws InterruptedException {
        try (EchoLoad load = new EchoLoad()) {
            for (int i = 0; i < CONNECTIONS; i++) {
                load.connect();
            }
            load.awaitMoves();
            for (int i = 0; i < REBUILDS; i++) {
                rebuild(load);
                load.awaitProgress();
            }
            finishOverJdapl(load);
        }
    }

    @Test
    void connectionsMoveDuringRebuilds() throws InterruptedException {
        try (EchoLoad load = new EchoLoad()) {
            for (int i = 0; i < CONNECTIONS; i++) {
                load.connect();
                for (int j = 0; j < REBUILDS / CONNECTIONS; j++) {
                    rebuild(load);
                }
            }
            load.awaitMoves();
            finishOverJdapl(load);
        }
    }

    /** Nothing new arrives after the last rebuild, so the new selector must find what was there before. */
    @Test
    void aFullConnectionGoesOn() throws InterruptedException {
        try (EchoLoad load = new EchoLoad()) {
            CheckedStream stream = load.connect();
            load.awaitMoves();
            for (int i = 0; i < CONNECTIONS; i++) {
                stream.setReading(false);
                // A rebuild makes each loop go round, so a connection with room would carry something.
                for (Counters before = Counters.ZERO; !before.equals(Counters.read()); ) {
                    before = Counters.read();
                    rebuild(load);
                }
                long held = stream.sent();
                assertTrue(held > stream.received(), "the connection holds bytes");
                stream.setReading(true);
                load.await("the writer goes on", () -> stream.sent() > held && stream.received() > held);
            }
            finishOverJdapl(load);
        }
    }

    /** This also shows that {@link SelectorLog} would see a rebuild in another test. */
    private static void rebuild(EchoLoad load) throws InterruptedException {
        load.rebuildSelectors();
        List<String> messages = SelectorLog.INSTANCE.take();
        assertEquals(EchoLoad.LOOPS, messages.size(), messages::toString);
        assertTrue(messages.stream().allMatch(message -> message.startsWith("Migrated ")), messages::toString);
    }

    private static void finishOverJdapl(EchoLoad load) throws InterruptedException {
        Counters before = Counters.read();
        load.await("more bytes go over jdapl", () -> Counters.read().movedBytes() > before.movedBytes());
        load.finish();
    }
}
