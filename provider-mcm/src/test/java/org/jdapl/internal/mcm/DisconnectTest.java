package org.jdapl.internal.mcm;

import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.testng.Assert.assertEquals;

import java.util.List;
import java.util.Map;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.testng.annotations.Test;

/** Ending a connection. */
public class DisconnectTest extends CmFixture {
    @Test
    public void confirmsOnlyAfterTheOwnerHasStopped() {
        connect();
        passive.onEvent = () -> assertEquals(fabric.times(CmOp.DREP), List.of());
        active.connection.disconnect();
        assertBoth(ESTABLISHED);
        clock.runDueTasks();
        assertBoth(ESTABLISHED, DISCONNECTED);
        assertEquals(fabric.ops(), List.of(CmOp.REQ, CmOp.REP, CmOp.RTU, CmOp.DREQ, CmOp.DREP));
        assertMentions(active.reason, server.address(), QUALIFIER);
        assertMentions(passive.reason, client.address(), QUALIFIER);
        assertIdle();
    }

    @Test
    public void crossedRequestsNeedNoConfirmation() {
        connect();
        fabric.loseAll(CmOp.DREP);
        active.connection.disconnect();
        passive.connection.disconnect();
        clock.runDueTasks();
        assertBoth(ESTABLISHED, DISCONNECTED);
        assertIdle();
    }

    @Test
    public void aDisconnectStandsInForALostRtu() {
        fabric.loseAll(CmOp.RTU);
        active.onEvent = () -> {
            active.onEvent = () -> {};
            active.connection.disconnect();
        };
        connect();
        assertBoth(ESTABLISHED, DISCONNECTED);
        assertIdle();
    }

    @Test
    public void anOwnerThatAbandonsDuringAnEventGetsNoMore() {
        fabric.loseAll(CmOp.RTU);
        passive.onEvent = () -> passive.connection.abandon();
        connect();
        active.connection.disconnect();
        clock.runDueTasks();
        assertEvents(passive, ESTABLISHED);
        assertEvents(active, ESTABLISHED, DISCONNECTED);
        assertIdle();
    }

    @Test
    public void aSilentPeerDelaysTheEndByAFewSeconds() {
        connect();
        server.close();
        active.connection.disconnect();
        clock.advance(3099);
        assertEvents(active, ESTABLISHED);
        clock.advance(1);
        assertEvents(active, ESTABLISHED, DISCONNECTED);
        assertEquals(fabric.times(CmOp.DREQ), List.of(0L, 100L, 300L, 700L, 1500L));
        assertMentions(active.reason, "did not confirm", server.address(), QUALIFIER);
        assertIdle();
    }

    @Test
    public void settingsChangeTheRetries() {
        open(Map.of("DAPL_UCM_DREP_TIME", "200", "DAPL_UCM_DREQ_RETRY", "1"));
        connect();
        fabric.loseAll(CmOp.DREQ);
        passive.connection.disconnect();
        clock.advance(HOUR);
        assertEquals(fabric.times(CmOp.DREQ), List.of(0L, 200L));
    }

    @Test
    public void anAbandonedConnectionSendsItsDreqBeforeItsAdapterCloses() {
        connect();
        active.connection.abandon();
        client.close();
        clock.runDueTasks();
        assertEvents(active, ESTABLISHED);
        assertEvents(passive, ESTABLISHED, DISCONNECTED);
        assertIdle();
    }

    @Test
    public void anAbandonedConnectionRetransmitsItsDreq() {
        connect();
        fabric.once(CmOp.DREQ);
        passive.connection.abandon();
        clock.advance(100);
        assertEvents(passive, ESTABLISHED);
        assertEvents(active, ESTABLISHED, DISCONNECTED);
        assertIdle();
    }

    @Test
    public void anAbandonedAcceptDisconnectsAPeerThatHasTheReply() {
        fabric.loseAll(CmOp.RTU);
        connect();
        passive.connection.abandon();
        clock.runDueTasks();
        assertEvents(active, ESTABLISHED, DISCONNECTED);
        assertEvents(passive);
        assertIdle();
    }

    @Test
    public void anAbandonedAcceptRefusesAPeerThatLacksTheReply() {
        fabric.loseAll(CmOp.REP);
        connect();
        passive.connection.abandon();
        clock.runDueTasks();
        assertEvents(active, NON_PEER_REJECTED);
        assertIdle();
    }
}
