package org.jdapl.tests.nio.difference;

import static java.net.StandardSocketOptions.SO_LINGER;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Test;

/** What each end sees after a shutdown, a close or a reset. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class ShutdownChecks extends DifferenceCase {
    @Test(dataProvider = ROUTES, groups = Groups.SMOKE)
    public void halfCloseLeavesTheOtherDirectionOpen(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Io.write(pair.client(), "request");
            t.see(() -> pair.client().shutdownOutput() == pair.client());
            t.attempt(pair.client()::shutdownOutput);
            t.see(() -> pair.client().write(Io.text("a")));
            t.see(() -> Io.read(pair.server(), 100));
            t.see(() -> pair.server().read(Io.room()));
            t.see(() -> pair.server().read(ByteBuffer.allocate(0)));
            Background<String> reader = t.blocked(() -> Io.read(pair.client(), 100));
            Io.write(pair.server(), "reply");
            pair.server().close();
            t.see(reader::result);
        });
    }

    public void halfClosedEndWakesAWriterThatItHeldUp(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            pair.server().shutdownOutput();
            t.see(() -> pair.client().read(Io.room()));
            Background<String> writer = t.blocked(() -> pair.client().write(Io.tooMuch()));
            Io.skip(pair.server(), Io.TOO_MUCH);
            t.see(writer::result);
        });
    }

    public void shutdownInputHidesWhatHasArrived(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Io.write(pair.server(), "abc");
            InputStream in = pair.client().socket().getInputStream();
            Io.awaitArrival(pair.client().socket(), 3);
            t.see(() -> pair.client().shutdownInput() == pair.client());
            t.see(() -> pair.client().read(Io.room()));
            t.see(() -> pair.client().read(ByteBuffer.allocate(0)));
            t.see(in::available);
            t.see(in::read);
            t.see(() -> pair.server().write(Io.text("more")));
            Io.write(pair.client(), "back");
            t.see(() -> Io.read(pair.server(), 4));
        });
    }

    public void closeDeliversAllThatWasWritten(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.nonBlockingPair();
            long written = Io.fill(pair.client());
            pair.client().close();
            t.attempt(() -> Io.skip(pair.server(), written));
            t.see(() -> Io.readSome(pair.server()));
        });
    }

    public void lingeringCloseDeliversAndEndsCleanly(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            pair.client().setOption(SO_LINGER, 5);
            Io.write(pair.client(), "abc");
            pair.client().close();
            t.see(() -> Io.read(pair.server(), 100));
        });
    }

    public void writeToAClosedPeerFails(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            pair.server().close();
            t.see(() -> pair.client().read(Io.room()));
            t.see(() -> messageOf(() -> Io.writeUntilItFails(pair.client())));
            t.see(() -> pair.client().write(Io.text("a")));
            t.see(() -> pair.client().read(Io.room()));
            t.see(() -> pair.client().isOpen() + " " + pair.client().isConnected());
            t.attempt(pair.client()::shutdownOutput);
            t.attempt(pair.client()::shutdownInput);
        });
    }

    /** Netty and Jetty tell a reset from other failures by its message. */
    public void resetComesAfterTheDataAndStays(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Io.write(pair.server(), "abc");
            Io.awaitArrival(pair.client().socket(), 3);
            pair.server().setOption(SO_LINGER, 0).close();
            t.see(() -> Io.read(pair.client(), 3));
            t.see(() -> messageOf(() -> pair.client().read(Io.room())));
            t.see(() -> pair.client().read(Io.room()));
            t.see(() -> pair.client().read(new ByteBuffer[] {Io.room()}));
            t.see(pair.client().socket().getInputStream()::read);
            t.see(() -> messageOf(() -> pair.client().write(Io.text("a"))));
            t.see(() -> pair.client().isOpen() + " " + pair.client().isConnected());
        });
    }

    /** This difference is meant: Linux reports a reset once, but a ring that was reset never seems to end cleanly. */
    public void onlyAMovedConnectionReportsAResetThatAWriteHasMet(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            pair.server().setOption(SO_LINGER, 0).close();
            t.see(() -> messageOf(() -> Io.writeUntilItFails(pair.client())));
            assertEquals(
                    Outcomes.of(() -> pair.client().read(Io.room())), t.route().moves() ? "SocketException" : "-1");
        });
    }

    public void closeWithUnreadDataResets(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Io.write(pair.client(), "unread");
            Io.awaitArrival(pair.server().socket(), 6);
            Background<String> reader = t.blocked(() -> pair.client().read(Io.room()));
            pair.server().close();
            t.see(reader::result);
        });
    }

    public void registeredChannelEndsItsStreamBeforeTheNextSelect(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.nonBlockingPair();
            pair.server().register(t.selector(), OP_READ);
            Io.write(pair.server(), "abc");
            pair.server().close();
            t.see(() -> Io.read(pair.client(), 100));
            t.see(pair.server()::isRegistered);
        });
    }

    public void endOfStreamStaysReady(Route route) {
        Trial.compare(route, t -> {
            for (boolean reset : new boolean[] {false, true}) {
                Selector selector = t.selector();
                Pair pair = t.nonBlockingPair();
                SelectionKey key = pair.client().register(selector, OP_READ);
                Background<String> select = t.blocked(selector::select);
                pair.server().setOption(SO_LINGER, reset ? 0 : -1).close();
                t.see(select::result);
                t.see(() -> pair.client().read(Io.room()));
                t.see(() -> Io.selectNow(selector) + " " + key.readyOps());
                key.interestOps(OP_READ | OP_WRITE);
                t.see(() -> Io.selectNow(selector) + " " + key.readyOps());
                key.interestOps(0);
                t.see(() -> Io.selectNow(selector));
            }
        });
    }

    public void closeOfAPeerThatNeverReadWakesAWriterInASelector(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SelectionKey key = pair.client().register(selector, OP_WRITE);
            Io.fill(pair.client());
            pair.server().close();
            t.see(() -> Io.select(selector) + " " + key.readyOps());
            t.attempt(() -> Io.writeUntilItFails(pair.client()));
        });
    }

    private static String messageOf(Trial.Action action) throws Exception {
        try {
            return Trial.done(action);
        } catch (IOException e) {
            return e.toString();
        }
    }
}
