package org.jdapl.internal.mcm;

import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.handshake.IncomingRequest;
import org.jdapl.internal.common.handshake.Offer;
import org.jdapl.internal.common.handshake.Op;
import org.jdapl.internal.common.handshake.QueuePairAddress;
import org.testng.annotations.Test;

/** Datagrams that no well-behaved peer sends, and too many of those that it does. */
public class StrayDatagramTest extends HandshakeFixture {
    private Message request(int id, QueuePairAddress to) {
        Party source = Party.of(QueuePairAddress.of(client.address()), 9, id).withEndpoint(1);
        return new Message(Op.REQ, source, Party.of(to, (int) QUALIFIER, Party.NO_ID), Offer.NONE, QUESTION, 0);
    }

    private void sendRequest(int id) {
        fabric.inject(request(id, QueuePairAddress.of(server.address())));
    }

    @Test
    public void dropsRequestsForAnotherAdapter() {
        QueuePairAddress otherPort = new QueuePairAddress(portOf(client), FakeFabric.MANAGER_QUEUE_PAIR);
        for (QueuePairAddress to : List.of(otherPort, new QueuePairAddress(portOf(server), 8))) {
            fabric.deliver(portOf(server), fabric.format.encode(request(1, to)));
        }
        assertEquals(requests, List.of());
        assertEquals(fabric.ops(), List.of());
    }

    @Test
    public void tellsPeersApartByGidAlone() {
        connect();
        Message rtu = fabric.first(Op.RTU);
        QueuePairAddress third =
                new QueuePairAddress(FakeDevice.roce(3, 1024).address(), FakeFabric.MANAGER_QUEUE_PAIR);
        for (Message model : List.of(rtu, fabric.first(Op.REP))) {
            Party twin = Party.of(third, model.source().port(), model.source().id());
            fabric.inject(new Message(Op.DREQ, twin, model.destination(), Offer.NONE, Message.NO_DATA, 0));
        }
        assertBoth(ESTABLISHED);
        assertEquals(fabric.times(Op.DREP).size(), 2);
    }

    @Test
    public void aReadyMessageCannotStandInForTheAccept() {
        holdRequests();
        connect();
        Message request = fabric.first(Op.REQ);
        fabric.inject(
                new Message(Op.RTU, request.source(), request.destination(), request.offer(), Message.NO_DATA, 0));
        accept(requests.get(0));
        clock.settle();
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
            fabric.once(List.of(Op.REQ, Op.REP, Op.RTU, Op.DREQ).get(random.nextInt(4)));
            connect();
            for (int i = 0; i < 50; i++) {
                Message model =
                        fabric.sent.get(random.nextInt(fabric.sent.size())).message();
                byte[] bytes = fabric.format.encode(model);
                bytes[3] = (byte) random.nextInt(9);
                bytes[random.nextInt(Math.min(144, bytes.length))] = (byte) random.nextInt();
                int length = random.nextInt(10) == 0 ? random.nextInt(bytes.length) : bytes.length;
                fabric.deliver(model.destination().manager().port(), Arrays.copyOf(bytes, length));
                clock.settle();
            }
            clock.advance(HOUR);
            assertIdle();
            assertTrue(active.events.stream().filter(EventType::isTerminal).count() <= 1, "round " + round);
        }
    }

    @Test
    public void holdsABoundedNumberOfUnansweredRequests() {
        holdRequests();
        int oneTooMany = PassiveSide.MAX_UNANSWERED + 1;
        for (int id = 1; id <= oneTooMany; id++) {
            sendRequest(id);
        }
        assertEquals(requests.size(), PassiveSide.MAX_UNANSWERED);
        requests.get(0).refuse();
        sendRequest(oneTooMany);
        assertEquals(requests.size(), oneTooMany);
    }

    @Test
    public void remembersABoundedNumberOfAnswers() {
        policy = IncomingRequest::refuse;
        int oneTooMany = Refusals.CAPACITY + 1;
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
        policy = IncomingRequest::refuse;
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
