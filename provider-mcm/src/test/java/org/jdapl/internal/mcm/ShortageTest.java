package org.jdapl.internal.mcm;

import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.UNREACHABLE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.testng.annotations.Test;

/** A device that cannot send for a while, or is slow to connect a queue pair. */
public class ShortageTest extends CmFixture {
    @Test
    public void aConnectIsRefusedAndTheNextOneWorks() {
        fabric.starved = true;
        DatException failure = expectThrows(DatException.class, this::connect);
        assertEquals(failure.type(), ReturnType.INSUFFICIENT_RESOURCES);
        assertIdle();
        fabric.starved = false;
        connect();
        assertBoth(ESTABLISHED);
    }

    @Test
    public void anAcceptFailsWithTheCauseAndThePeerIsRefused() {
        holdRequests();
        connect();
        fabric.starved = true;
        accept(requests.get(0));
        clock.runDueTasks();
        assertEvents(passive, ACCEPT_COMPLETION_ERROR);
        assertMentions(passive.reason, "this side could not send", "Too many open files");
        fabric.starved = false;
        clock.advance(1000);
        assertEvents(active, NON_PEER_REJECTED);
        assertMentions(active.reason, "could not take");
    }

    @Test
    public void anAttemptAndADisconnectOutliveAShortage() {
        holdRequests();
        connect();
        fabric.starved = true;
        clock.advance(1000);
        assertMentions(active.connection.waitingFor(), "Too many open files");
        fabric.starved = false;
        accept(requests.get(0));
        clock.runDueTasks();
        fabric.starved = true;
        active.connection.disconnect();
        clock.advance(200);
        assertBoth(ESTABLISHED);
        fabric.starved = false;
        clock.advance(1000);
        assertBoth(ESTABLISHED, DISCONNECTED);
    }

    @Test
    public void aTimeoutSaysWhyTheRequestsNeverLeft() {
        fabric.loseAll(CmOp.REQ);
        fabric.dropCause = "No route to host";
        connect();
        clock.advance(HOUR);
        assertEvents(active, UNREACHABLE);
        assertMentions(active.reason, "No route to host");
    }

    @Test
    public void neitherSideIsReadyBeforeItsQueuePair() {
        List<Runnable> later = new ArrayList<>();
        active.whenConnected = later::add;
        passive.whenConnected = later::add;
        connect();
        clock.advance(1000);
        assertEquals(fabric.times(CmOp.REP), List.of());
        later.remove(0).run();
        clock.advance(1000);
        assertEquals(fabric.times(CmOp.RTU), List.of());
        assertBoth();
        later.remove(0).run();
        clock.runDueTasks();
        assertBoth(ESTABLISHED);
        assertEquals(later, List.of());
    }

    @Test
    public void anAcceptThatIsAbandonedBeforeItsReplyRefuses() {
        passive.whenConnected = task -> {};
        connect();
        passive.connection.abandon();
        clock.runDueTasks();
        assertEquals(fabric.ops(), List.of(CmOp.REQ, CmOp.REJ_CM));
        assertEvents(active, NON_PEER_REJECTED);
        assertIdle();
    }
}
