package org.jdapl.internal.mcm;

import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.UNREACHABLE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.mcm.wire.UcmCodec;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** On a device like scif0, which has a directory of qualifiers and reports a peer's death. */
public class OneHostTest extends CmFixture {
    private static final IaAddress LOCALHOST = IaAddress.of("127.0.0.1");

    private static final class Directory implements QualifierDirectory {
        private final Map<Integer, IaAddress> holders = new HashMap<>();
        private CompletableFuture<Optional<IaAddress>> slowAnswer;

        @Override
        public CompletableFuture<Optional<IaAddress>> lookUp(int port) {
            return slowAnswer == null
                    ? CompletableFuture.completedFuture(Optional.ofNullable(holders.get(port)))
                    : slowAnswer;
        }

        @Override
        public Claim claim(int port, IaAddress address) {
            if (holders.putIfAbsent(port, address) != null) {
                throw new DatException(ReturnType.CONN_QUAL_IN_USE, "taken");
            }
            return () -> holders.remove(port);
        }
    }

    private Directory directory;

    @Override
    void open(Map<String, String> settings) {
        directory = new Directory();
        open(FakeDevice.scif(1, directory), FakeDevice.scif(2, directory), settings);
    }

    @Test
    public void aListenerOfTheOtherFormatFailsTheConnectAtOnce() {
        UdConnectionManager ucm = new FakeFabric(new UcmCodec()).open(FakeDevice.scif(3, directory), Map.of());
        ucm.listen(QUALIFIER + 1, requests::add);
        connect(LOCALHOST, QUALIFIER + 1);
        assertEvents(active, NON_PEER_REJECTED);
        assertMentions(active.reason, "does not use the MCM provider");
        assertTrue(new UcmCodec().isForeign(server.address()));
    }

    @Test
    public void aLocalAddressAndAQualifierAreEnough() {
        assertTrue(UdConnectionManager.describe(
                        codec(), FakeDevice.scif(1, directory).attributes())
                .capabilities()
                .contains(Capability.HOST_ADDRESSING));
        connect(LOCALHOST, QUALIFIER);
        active.connection.disconnect();
        clock.runDueTasks();
        assertBoth(ESTABLISHED, DISCONNECTED);
        assertMentions(active.reason, LOCALHOST, QUALIFIER);
    }

    @Test
    public void noHolderIsANonPeerReject() {
        listener.close();
        connect(LOCALHOST, QUALIFIER);
        assertEvents(active, NON_PEER_REJECTED);
        assertMentions(active.reason, "nothing listens", LOCALHOST, QUALIFIER, directory.describe());
        assertEquals(fabric.ops(), List.of());
    }

    @Test
    public void anAttemptAbandonedDuringTheLookUpSendsNothing() {
        client.connect(active, LOCALHOST, QUALIFIER, QUESTION).abandon();
        clock.runDueTasks();
        assertEvents(active);
        assertEquals(fabric.ops(), List.of());
    }

    @Test
    public void abandoningFreesTheLookUpOfAStoppedHolder() {
        directory.slowAnswer = new CompletableFuture<>();
        connect(LOCALHOST, QUALIFIER);
        assertMentions(active.connection.waitingFor(), "holds the qualifier");
        active.connection.abandon();
        clock.runDueTasks();
        assertTrue(directory.slowAnswer.isCancelled());
        assertEvents(active);
    }

    @Test
    public void aHolderThatCannotBeAskedIsNotCalledAbsent() {
        directory.slowAnswer =
                CompletableFuture.failedFuture(new DatException(ReturnType.INTERNAL_ERROR, "it hung up"));
        connect(LOCALHOST, QUALIFIER);
        assertEvents(active, UNREACHABLE);
        assertEquals(active.reason, "127.0.0.1 (qualifier " + QUALIFIER + ") cannot be reached: it hung up");
    }

    @Test
    public void aQualifierIsHostWideAndAFailedClaimLeavesNoListener() {
        assertEquals(
                expectThrows(DatException.class, () -> client.listen(QUALIFIER, policy))
                        .type(),
                ReturnType.CONN_QUAL_IN_USE);
        listener.close();
        client.listen(QUALIFIER, policy);
        connect(LOCALHOST, QUALIFIER);
        assertEquals(active.params.peer(), portOf(client));
    }

    @Test
    public void anotherHostIsAnInvalidAddress() {
        DatException e = expectThrows(DatException.class, () -> connect(IaAddress.of("203.0.113.77"), QUALIFIER));
        assertEquals(e.type(), ReturnType.INVALID_ADDRESS);
        assertMentions(e.getMessage(), "203.0.113.77", "localhost");
    }

    @Test
    public void anAddressMayLackItsGid() {
        connect(IaAddress.ofFabric(2, FakeFabric.CM_QP_NUMBER, new byte[Gid.BYTES], 0), QUALIFIER);
        assertBoth(ESTABLISHED);
        assertEquals(active.params.peer(), portOf(server));
    }

    @Test
    public void aSlowPeerIsWaitedFor() {
        holdRequests();
        connect();
        clock.advance(HOUR);
        fabric.loseAll(CmOp.RTU);
        accept(requests.get(0));
        clock.advance(HOUR);
        fabric.loseAll();
        clock.advance(10_000);
        assertBoth(ESTABLISHED);
        assertEquals(requests.size(), 1);
    }

    @Test
    public void aLostPeerEndsOnlyTheAttemptsTowardsIt() {
        holdRequests();
        connect();
        client.peerLost(portOf(client), "its process has ended");
        assertEvents(active);
        client.peerLost(portOf(server), "it is not in /run/job");
        assertEvents(active, UNREACHABLE);
        assertMentions(active.reason, server.address(), QUALIFIER, "it is not in /run/job");
        assertEquals(fabric.forgotten, List.of(portOf(client), portOf(server)));
        assertEquals(fabric.ops(), List.of(CmOp.REQ));
        assertIdle();
    }

    @DataProvider
    public Object[][] acceptedFirst() {
        return new Object[][] {{false}, {true}};
    }

    @Test(dataProvider = "acceptedFirst")
    public void aLostPeerFailsTheAccept(boolean acceptedFirst) {
        holdRequests();
        connect();
        client.close();
        List<Runnable> steps = Arrays.asList(
                () -> server.peerLost(portOf(client), "its process has ended"), () -> accept(requests.get(0)));
        if (acceptedFirst) {
            Collections.reverse(steps);
        }
        steps.forEach(Runnable::run);
        clock.runDueTasks();
        assertEvents(passive, ACCEPT_COMPLETION_ERROR);
        assertMentions(passive.reason, client.address(), QUALIFIER);
        assertIdle();
    }

    @Test
    public void aDisconnectDoesNotWaitForALostPeer() {
        connect();
        fabric.loseAll(CmOp.DREQ);
        active.connection.disconnect();
        client.peerLost(portOf(server), "its process has ended");
        server.peerLost(portOf(client), "its process has ended");
        passive.connection.disconnect();
        assertEvents(passive, ESTABLISHED);
        clock.runDueTasks();
        assertBoth(ESTABLISHED, DISCONNECTED);
        assertEquals(fabric.times(CmOp.DREQ).size(), 1);
        assertIdle();
    }
}
