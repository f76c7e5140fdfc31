package org.jdapl.tests.conformance.messaging;

import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.result;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ReturnType;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.MessagingException.Reason;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerCounter;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Peers whose contact is a host and a port, with every connection manager. */
public final class MessagingPortTest extends MessagingCase {
    @Factory(dataProvider = "entries")
    public MessagingPortTest(String entry) {
        super(entry);
    }

    @Test(groups = Groups.CM)
    public void idleWorkerFindsEachLifeOfTheRootAndCanTellThemApart() {
        Messenger worker = messenger("a");
        if (!attributes().supports(Capability.HOST_ADDRESSING)) {
            assertRefused(ReturnType.MODEL_NOT_SUPPORTED, () -> worker.listen(0), "HOST_ADDRESSING");
            assertRefused(
                    ReturnType.MODEL_NOT_SUPPORTED, () -> worker.setPeer("root", Contact.of("node1:7000")), "ud://");
            return;
        }
        Messenger first = messenger("root");
        Contact port = first.listen(0);
        worker.setPeer("root", Contact.of(port.toString()));
        awaitNotifications("a learnt root", "root learnt a");
        result(first.send("a", 1));
        first.close();

        Messenger second = messenger("root");
        assertEquals(second.listen(portOf(port)), port);
        awaitNotifications("a learnt root", "root learnt a", "a lost root PEER_LEFT", "a learnt root", "root learnt a");
        result(second.send("a", 1));
        assertNotEquals(first.incarnation(), second.incarnation());
        assertEquals(result(worker.receive("root", 1)).senderIncarnation(), first.incarnation());
        assertEquals(result(worker.receive("root", 1)).senderIncarnation(), second.incarnation());
        assertEquals(worker.peers(), Map.of("root", port));
        exchange(worker, second, 10_000);
    }

    @Test
    public void sendsAndPingsWaitForARootThatStartsLater() {
        Contact port = freePort();
        Messenger worker = messenger("a");
        worker.setPeer("root", port);
        CompletableFuture<Void> first = worker.send("root", 1, bytes(10_000, 1));
        CompletableFuture<Duration> ping = worker.ping("root", TIMEOUT);
        CompletableFuture<Void> second = worker.send("root", 1, bytes(10, 2));
        assertFails(worker.ping("root", Duration.ofMillis(50)), Reason.TIMED_OUT);
        Messenger root = messenger("root");
        root.listen(portOf(port));
        assertGets(root.receive(1), "a", bytes(10_000, 1));
        assertGets(root.receive(1), "a", bytes(10, 2));
        List.of(first, ping, second).forEach(Waiting::result);
    }

    @Test
    public void portWithNoMessengerFailsTheSendWithItsCause() {
        Contact port = freePort();
        Messenger worker = messenger("a", options -> options.peerTimeout(Duration.ofMillis(100)));
        worker.setPeer("root", port);
        CompletableFuture<Message> receive = worker.receive("root", 1);
        assertFails(worker.send("root", 1), Reason.PEER_UNREACHABLE, port, "has not been found");
        assertFails(receive, Reason.PEER_UNREACHABLE);

        worker.setPeer(
                "other",
                Contact.of(port.toString()
                        .replaceAll("\\d+$", "" + local.servicePoint().qualifier())));
        local.nextRequest().reject();
        // The lookup's answer may come after the first timeout on a slow machine.
        until(
                "the cause is known",
                () -> result(worker.send("other", 1).handle((unused, failure) -> failure))
                        .getMessage()
                        .contains("is not a messenger"));
    }

    @Test
    public void portThatIsTakenOrInvalidIsRefused() {
        require(Capability.HOST_ADDRESSING);
        Messenger root = messenger("a");
        Contact port = root.listen(0);
        assertRefused(ReturnType.CONN_QUAL_IN_USE, () -> root.listen(portOf(port)), portOf(port));
        assertRefused(ReturnType.INVALID_PARAMETER, () -> root.listen(65536), "port", 65535);
        root.setPeer("a", port);
        assertEquals(root.peers(), Map.of());
        root.close();
        assertRefused(ReturnType.INVALID_HANDLE, () -> root.listen(0), "closed");
    }

    @Test
    public void twoThatLookForEachOtherLoseNothing() {
        require(Capability.HOST_ADDRESSING);
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        Contact portOfA = a.listen(0);
        a.setPeer("b", b.listen(0));
        CompletableFuture<Void> toB = a.send("b", 1, bytes(5, 1));
        b.setPeer("a", portOfA);
        result(b.send("a", 1, bytes(5, 2)));
        result(toB);
        assertGets(b.receive(1), "a", bytes(5, 1));
        assertGets(a.receive(1), "b", bytes(5, 2));
        assertTrue(notifications.stream().noneMatch(line -> line.contains("lost")), notifications.toString());
    }

    @Test
    public void peerThatWasLearntTakesTheNameOfItsPort() {
        require(Capability.HOST_ADDRESSING);
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(b, a);
        result(b.send("a", 1, bytes(5, 1)));
        Contact port = b.listen(0);
        a.setPeer("server", port);
        assertGets(a.receive("server", 1), "server", bytes(5, 1));
        result(a.send("server", 2));
        assertEquals(a.peers(), Map.of("server", port));
        assertEquals(count(b, MessengerCounter.PEERS_LOST), 0);
    }

    @Test
    public void workerThatTheRootRemovesStaysAwayUntilItSends() {
        require(Capability.HOST_ADDRESSING);
        Messenger worker = messenger("a");
        Messenger root = messenger("root");
        Contact port = root.listen(0);
        worker.setPeer("root", port);
        awaitNotifications("a learnt root", "root learnt a");
        root.removePeer("a");
        awaitNotifications("a learnt root", "root learnt a", "a lost root PEER_LEFT");
        // Another worker starts to look later, and shows that there has been time enough.
        Messenger late = messenger("late");
        late.setPeer("root", port);
        LockSupport.parkNanos(Waiting.QUIET.toNanos());
        exchange(late, root, 10);
        assertEquals(root.peers().keySet(), Set.of("late"));
        exchange(worker, root, 10);
    }

    private Contact freePort() {
        require(Capability.HOST_ADDRESSING);
        try (Messenger earlier = messenger("earlier")) {
            return earlier.listen(0);
        }
    }

    private static int portOf(Contact contact) {
        return Integer.parseInt(contact.toString().replaceAll(".*:", ""));
    }
}
