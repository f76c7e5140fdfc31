package org.jdapl.internal.mcm;

import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.testng.annotations.Test;

/** Datagrams that no well-behaved peer sends, and too many of those that it does. */
public class StrayDatagramTest extends CmFixture {
    private UdCmMessage request(int id, QueuePairAddress to) {
        CmPeer source = CmPeer.of(QueuePairAddress.of(client.address()), 9, id).withEndpoint(1);
        return new UdCmMessage(
                CmOp.REQ, source, CmPeer.of(to, (int) QUALIFIER, CmPeer.NO_ID), ConnParams.NONE, QUESTION, 0);
    }

    private void sendRequest(int id) {
        fabric.inject(request(id, QueuePairAddress.of(server.address())));
    }

    @Test
    public void dropsRequestsForAnotherAdapter() {
        QueuePairAddress otherPort = new QueuePairAddress(portOf(client), FakeFabric.CM_QP_NUMBER);
        for (QueuePairAddress to : List.of(otherPort, new QueuePairAddress(portOf(server), 8))) {
            fabric.deliver(portOf(server), fabric.codec.encode(request(1, to)));
        }
        assertEquals(requests, List.of());
        assertEquals(fabric.ops(), List.of());
    }

    @Test
    public void tellsPeersApartByGidAlone() {
        connect();
        UdCmMessage rtu = fabric.first(CmOp.RTU);
        QueuePairAddress third = new QueuePairAddress(FakeDevice.roce(3, 1024).address(), FakeFabric.CM_QP_NUMBER);
        for (UdCmMessage model : List.of(rtu, fabric.first(CmOp.REP))) {
            CmPeer impostor =
                    CmPeer.of(third, model.source().port(), model.source().id());
            fabric.inject(
                    new UdCmMessage(CmOp.DREQ, impostor, model.destination(), ConnParams.NONE, UdCmMessage.NO_DATA, 0));
        }
        assertBoth(ESTABLISHED);
        assertEquals(fabric.times(CmOp.DREP).size(), 2);
    }

    @Test
    public void anRtuCannotStandInForTheAccept() {
        holdRequests();
        connect();
        UdCmMessage request = fabric.first(CmOp.REQ);
        fabric.inject(new UdCmMessage(
                CmOp.RTU, request.source(), request.destination(), request.params(), UdCmMessage.NO_DATA, 0));
        accept(requests.get(0));
        clock.runDueTasks();
        assertBoth(ESTABLISHED);
    }

    @Test
    public void survivesDamagedMessagesInEveryState() {
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            openDefault();
            policy = request -> {
                if (random.nextBoolean()) {
                    request.accept(new FakeEndpoint(1), ANSWER);
                }
            };
            fabric.once(List.of(CmOp.REQ, CmOp.REP, CmOp.RTU, CmOp.DREQ).get(random.nextInt(4)));
            connect();
            for (int i = 0; i < 50; i++) {
                UdCmMessage model =
                        fabric.sent.get(random.nextInt(fabric.sent.size())).message();
                byte[] bytes = fabric.codec.encode(model);
                bytes[3] = (byte) random.nextInt(9);
                bytes[random.nextInt(Math.min(144, bytes.length))] = (byte) random.nextInt();
                int length = random.nextInt(10) == 0 ? random.nextInt(bytes.length) : bytes.length;
                fabric.deliver(model.destination().cmQp().port(), Arrays.copyOf(bytes, length));
                clock.runDueTasks();
            }
            clock.advance(HOUR);
            assertIdle();
            assertTrue(active.events.stream().filter(EventType::isTerminal).count() <= 1, "round " + round);
        }
    }

    @Test
    public void holdsABoundedNumberOfUnansweredRequests() {
        holdRequests();
        int oneTooMany = PassiveConnections.MAX_UNANSWERED + 1;
        for (int id = 1; id <= oneTooMany; id++) {
            sendRequest(id);
        }
        assertEquals(requests.size(), PassiveConnections.MAX_UNANSWERED);
        requests.get(0).refuse();
        sendRequest(oneTooMany);
        assertEquals(requests.size(), oneTooMany);
    }

    @Test
    public void remembersABoundedNumberOfAnswers() {
        policy = CmRequest::refuse;
        int oneTooMany = TimeWaitTable.CAPACITY + 1;
        for (int id = 1; id <= oneTooMany; id++) {
            sendRequest(id);
        }
        sendRequest(2);
        assertEquals(requests.size(), oneTooMany);
        sendRequest(1);
        assertEquals(requests.size(), oneTooMany + 1);
    }

    @Test
    public void remembersAnAnswerForTheWaitTimeAfterItWasLastGiven() {
        open(Map.of("DAPL_UCM_WAIT_TIME", "1000"));
        policy = CmRequest::refuse;
        for (int i = 0; i < 3; i++) {
            clock.advance(999);
            sendRequest(1);
        }
        assertEquals(requests.size(), 1);
        assertIdle();
        clock.advance(1000);
        sendRequest(1);
        assertEquals(requests.size(), 2);
    }
}
