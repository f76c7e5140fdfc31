package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.ReturnType.INSUFFICIENT_RESOURCES;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.TIMEOUT_EXPIRED;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.Optional;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.Operation;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Events;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** A failed completion, a full queue and a timeout each say what is known of their cause. */
public final class ReasonTest extends OneProcessCase {
    @Factory(dataProvider = "devices")
    public ReasonTest(String entry) {
        super(entry);
    }

    @Test
    public void receiveThatIsTooShortGivesItsSize() {
        local.connect(remote);
        remote.receive(61, 1);
        local.send(123, 2);

        Event failed = Events.next(remote.events());
        assertEquals(failed.status(), CompletionStatus.LOCAL_LENGTH);
        assertMentions(failed.reason(), "61");
        assertMentions(failed.toString(), failed.reason());
        assertEquals(failed.copy().reason(), failed.reason());
    }

    @Test
    public void deniedAccessHasAReasonThatTheFlushedRequestsRepeat() {
        require(Capability.ACKNOWLEDGED_COMPLETIONS);
        local.connect(remote);
        local.receive(8, 1);
        local.endpoint().postRdmaWrite(local.memory(), 0, 8, remote.forbiddenMemory(), 0, 2);

        Event denied = Events.next(local.events());
        assertEquals(denied.status(), CompletionStatus.REMOTE_ACCESS);
        assertMentions(denied.reason(), "peer");
        Event flushed = Events.next(local.events());
        assertEquals(flushed.status(), CompletionStatus.FLUSHED);
        assertMentions(flushed.reason(), denied.reason());
    }

    @Test
    public void flushedReceiveSaysWhoEndedTheConnection() {
        local.connect(remote);
        local.receive(8, 1);
        local.endpoint().disconnect();

        assertMentions(local.awaitEnd(DISCONNECTED).get(0).reason(), "this side disconnected");
    }

    @Test
    public void successHasNoReasonEvenInTheSlotOfAFailure() {
        local.useEndpoint(options -> options.receiveDispatcher(local.newDispatcher(1)));
        var dispatcher = local.endpoint().options().receiveDispatcher();
        local.connect(remote);
        local.receive(8, 1);
        local.endpoint().disconnect();
        assertFalse(Events.next(dispatcher).reason().isEmpty());
        local.expectEnd(DISCONNECTED);
        remote.expectEnd(DISCONNECTED);
        local.endpoint().reset();
        remote.endpoint().reset();
        local.connect(remote);

        for (int cookie = 0; cookie < 8; cookie++) {
            local.receive(8, cookie);
            remote.send(8, cookie);
            remote.expectSuccess(Operation.SEND, cookie, 8);
            assertEquals(Events.next(dispatcher).reason(), "");
        }
    }

    @Test
    public void queueThatIsFullOfSendsPointsAtThePeersReceives() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        Endpoint endpoint = local.useDepth(2);
        local.connect(remote);
        local.send(8, 1);
        local.send(8, 2);

        assertRefused(INSUFFICIENT_RESOURCES, () -> local.send(8, 3), "2 are under way", "peer", "receive");
        assertRefused(
                TIMEOUT_EXPIRED,
                () -> local.events().expect(COMPLETION, QUIET),
                endpoint + " has 2 requests under way");
    }

    @Test
    public void queueThatIsFullOfUntakenEventsSaysSo() {
        local.useDepth(2);
        queueCompletions(2);

        assertRefused(INSUFFICIENT_RESOURCES, () -> local.send(8, 3), "0 are under way", "take the events");
        assertFalse(local.endpoint().waitsForPeersReceive());
    }

    @Test
    public void nameOfAnEndpointStandsInItsMessagesAndOutlastsAReset() {
        Endpoint endpoint = local.endpoint();
        assertEquals(endpoint.name(), Optional.empty());
        endpoint.setName("shard 7");
        local.connect(remote);
        endpoint.disconnect();
        until("it has ended", () -> local.events().size() == 1);
        endpoint.reset();

        assertEquals(endpoint.name(), Optional.of("shard 7"));
        assertMentions(Events.next(local.events()).toString(), "\"shard 7\"");
        endpoint.setName("two\nlines");
        assertEquals(endpoint.toString().lines().count(), 1);
        assertRefused(INVALID_PARAMETER, () -> endpoint.setName("x".repeat(257)), "name", 256);
        endpoint.setName("");
        assertEquals(endpoint.name(), Optional.empty());
    }

    private static void assertMentions(String text, String part) {
        assertTrue(text.contains(part), "'" + text + "' does not mention '" + part + "'");
    }
}
