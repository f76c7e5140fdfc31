package org.jdapl.tests.guest;

import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.EventType.ADAPTER_CATASTROPHIC;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.guest.CardQuirkChecks.assertMentions;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.MessagingException;
import org.jdapl.messaging.Messenger;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.LibraryLog;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A card that fails or is removed. It takes posts, and completes none. */
public final class DeadCardChecks extends CardCase {
    @DataProvider
    public static Object[][] deaths() {
        return Stream.of(managers())
                .flatMap(entry -> Stream.of(new Object[] {entry, false}, new Object[] {entry, true}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "deaths")
    public void postsAreFlushedWithoutWaitingForTheCardAndANewAdapterWorks(String entry, boolean removed) {
        imitate("mlx5");
        TestEndpoint server = open(entry);
        imitate("mlx5-dying");
        TestEndpoint client = open(entry);
        client.connect(server);
        client.receive(100, 1);
        // The peer has no receive, so the send stays with the card.
        client.send(100, 2);

        try (LibraryLog log = new LibraryLog()) {
            shim.card_die(removed ? 1 : 0);
            assertMentions(client.expectAsync(ADAPTER_CATASTROPHIC), "the device has failed", "open it again");
            List<Event> completions = client.awaitEnd(BROKEN);
            Events.assertFlushed(completions, RECEIVE, 1);
            Events.assertFlushed(completions, SEND, 2);
            client.send(100, 3);
            client.expectFailure(SEND, 3, FLUSHED);
            assertRefused(INVALID_STATE, () -> client.useDepth(1), "the device has failed");
            assertRefused(INVALID_STATE, () -> client.zone().allocate(8), "the device has failed");
            client.adapter().close();
            assertEquals(log.warnings(), List.of(), "a flush that is waited for in vain is logged");
        }

        server.endpoint().disconnect();
        server.awaitEnd(DISCONNECTED, BROKEN);
        TestEndpoint recovered = open(entry);
        TestEndpoint next = server.sibling();
        recovered.connect(next);
        assertCarries(recovered, next, 100);
    }

    @Test
    public void datagramEndpointAndMessengerEnd() {
        imitate("mlx5-dying");
        TestEndpoint side = open(SCM);
        Datagrams.use(side);
        side.receive(100, 1);
        CompletableFuture<Message> receive =
                own(Messenger.open(side.adapter(), "a")).receive(1);
        shim.card_die(0);
        side.expectFailure(RECEIVE, 1, FLUSHED);
        Waiting.until("the endpoint has ended", () -> side.endpoint().state() == EndpointState.DISCONNECTED);
        Throwable failure = Waiting.result(receive.handle((message, error) -> error));
        assertTrue(
                failure instanceof MessagingException known && known.reason() == MessagingException.Reason.CLOSED,
                "" + failure);
    }
}
