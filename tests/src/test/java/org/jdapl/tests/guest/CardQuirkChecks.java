package org.jdapl.tests.guest;

import static org.jdapl.dat.CompletionFlags.SOLICITED;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.CompletionStatus.LOCAL_LENGTH;
import static org.jdapl.dat.CompletionStatus.LOCAL_PROTECTION;
import static org.jdapl.dat.CompletionStatus.REMOTE_ACCESS;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.ADAPTER_CATASTROPHIC;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ENDPOINT_BROKEN;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.List;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.support.AsyncEvents;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Transfers on the imitated cards whose libraries post or poll in ways of their own. */
public final class CardQuirkChecks extends CardCase {
    private TestEndpoint client;
    private TestEndpoint server;

    @Test
    public void gracefulDisconnectAfterASuppressedWriteIsOrderlyOnIntel() {
        connect("irdma");
        Contents.write(client.memory(), 0, 200, 1);
        client.endpoint().postRdmaWrite(client.memory(), 0, 200, server.memory().remote(), 0, 1, SUPPRESS);
        client.endpoint().disconnectGracefully(TIMEOUT);
        client.expectEnd(DISCONNECTED);
        server.expectEnd(DISCONNECTED);
        Contents.assertHoldsOnly(server.memory(), 0, 200, 1);
    }

    @Test
    public void emptyOperationsTouchNoMemoryOnIntel() {
        connect("irdma");
        RemoteRegion target = server.memory().remote();
        Contents.write(client.memory(), 0, 200, 1);
        client.endpoint().postRdmaWrite(client.memory(), 0, 200, target, 0, 1);
        client.endpoint().postRdmaWrite(client.memory(), 0, 0, target, 1000, 2);
        client.endpoint().postRdmaRead(client.memory(), 0, 0, target, 2000, 3);
        client.expectSuccess(RDMA_WRITE, 1, 200);
        client.expectSuccess(RDMA_WRITE, 2, 0);
        client.expectSuccess(RDMA_READ, 3, 0);
        Contents.assertHoldsOnly(server.memory(), 0, 200, 1);

        client.endpoint().postRdmaWrite(client.memory(), 0, 200, target, 0, 4);
        client.receive(0, 5);
        client.expectSuccess(RDMA_WRITE, 4, 200);
        server.endpoint().postSend(server.memory(), 1000, 100, 6);
        client.expectFailure(RECEIVE, 5, LOCAL_LENGTH);
        Contents.assertHoldsOnly(client.memory(), 0, 200, 1);
    }

    @Test
    public void onlyASolicitedMessageEndsAWaitOnIntel() {
        imitate("irdma");
        client = open(SCM);
        server = open(SCM);
        EventDispatcher receives = server.newDispatcher(16);
        server.useEndpoint(options -> options.receiveDispatcher(receives).solicitedWait(true));
        client.connect(server);
        for (int round = 0; round < 3; round++) {
            server.receive(8, 1);
            server.receive(8, 2);
            Background<Event> waiter = Background.asleepIn(() -> Events.next(receives));
            client.send(8, 1);
            client.expectSuccess(SEND, 1, 8);
            Marker.assertComesFirst(client, server);
            assertFalse(waiter.isDone(), "an ordinary message has ended the wait of round " + round);
            client.endpoint().postSend(client.memory(), 0, 8, 2, SOLICITED);
            client.expectSuccess(SEND, 2, 8);
            Events.assertCompletion(waiter.result(), RECEIVE, 1, SUCCESS, 8);
            Events.assertCompletion(Events.next(receives), RECEIVE, 2, SUCCESS, 8);
        }
    }

    @Test
    public void datagramEndpointEndsAtItsFirstFailureOnIntelAndSaysSo() {
        imitate("irdma");
        client = open(SCM);
        server = open(SCM);
        AddressHandle peer = Datagrams.pair(client, server);
        LocalMemoryRegion closing = server.zone().allocate(4096, LOCAL_WRITE);
        server.endpoint().postReceive(closing, 0, 4096, 1);
        closing.close();
        Datagrams.send(client, peer, 500, 2);
        server.expectFailure(RECEIVE, 1, LOCAL_PROTECTION);
        assertMentions(AsyncEvents.expect(server, ENDPOINT_BROKEN), "cannot restart a queue pair");
        assertEquals(server.endpoint().state(), EndpointState.DISCONNECTED);
        server.receive(4096, 3);
        server.expectFailure(RECEIVE, 3, FLUSHED);
    }

    @Test
    public void failureOfTheManagersQueuePairIsReportedOnIntelAndSparesConnections() {
        imitate("irdma");
        client = open(UCM);
        server = open(UCM);
        client.connect(server);
        shim.card_break_queue_pair(client.adapter().address().queuePair());
        assertMentions(client.expectAsync(ADAPTER_CATASTROPHIC), "connection requests", "open the adapter again");
        assertCarries(client, server, 100);
        TestEndpoint late = client.sibling();
        late.startConnect(server.servicePoint());
        assertMentions(late.expect(EventType.UNREACHABLE), "cannot restart a queue pair");
    }

    @DataProvider
    public static Object[] cardsThatFlushFromTheOldest() {
        return new Object[] {"irdma", "bnxt_re"};
    }

    @Test(dataProvider = "cardsThatFlushFromTheOldest")
    public void eachPostCompletesOnceThoughAnErrorGoesToAnEarlierSuppressedRequest(String card) {
        connect(card);
        Contents.write(client.memory(), 0, 8, 1);
        client.endpoint().postRdmaWrite(client.memory(), 0, 8, server.memory().remote(), 0, 1, SUPPRESS);
        client.endpoint().postRdmaWrite(client.memory(), 0, 8, server.forbiddenMemory(), 0, 2);
        List<Event> completions = client.awaitEnd(BROKEN);
        assertEquals(completions.size(), 2);
        Events.assertCompletion(completions.get(0), RDMA_WRITE, 1, REMOTE_ACCESS, 0);
        Events.assertCompletion(completions.get(1), RDMA_WRITE, 2, FLUSHED, 0);
        Contents.assertHolds(server.memory(), 0, 8, 1);
    }

    @DataProvider
    public static Object[] sharedOrNot() {
        return new Object[] {false, true};
    }

    @Test(dataProvider = "sharedOrNot")
    public void shortMessageFailsAReceiveWhoseRegionIsClosedOnMlx5(boolean shared) {
        imitate("mlx5");
        client = open(SCM);
        server = open(SCM);
        SharedReceiveQueue queue = shared ? server.zone().createSharedReceiveQueue(4, 1) : null;
        server.useEndpoint(options -> options.sharedReceiveQueue(queue));
        client.connect(server);
        LocalMemoryRegion closing = server.zone().allocate(64, LOCAL_WRITE);
        for (int cookie = 1; cookie <= 2; cookie++) {
            if (shared) {
                queue.postReceive(closing, 0, 32, cookie);
            } else {
                server.endpoint().postReceive(closing, 0, 32, cookie);
            }
        }
        client.send(8, 1);
        client.expectSuccess(SEND, 1, 8);
        Waiting.until("the first message has arrived", () -> server.events().size() == 1);
        closing.close();
        client.send(8, 2);
        server.expectSuccess(RECEIVE, 1, 8);
        server.expectFailure(RECEIVE, 2, LOCAL_PROTECTION);
        server.expectEnd(BROKEN);
    }

    static void assertMentions(Event event, String... parts) {
        for (String part : parts) {
            assertTrue(event.reason().contains(part), event.reason());
        }
    }

    private void connect(String card) {
        imitate(card);
        client = open(SCM);
        server = open(SCM);
        client.connect(server);
    }
}
