package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.Capability.ATOMICS;
import static org.jdapl.dat.Capability.SHARED_RECEIVE_QUEUES;
import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.FENCE;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.BIND_FAILED;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.Operation.BIND;
import static org.jdapl.dat.Operation.FETCH_AND_ADD;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.RECEIVE_IMMEDIATE;
import static org.jdapl.dat.Operation.RECEIVE_INVALIDATE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Operation.SEND_WITH_INVALIDATE;
import static org.jdapl.dat.Operation.UNBIND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_ATOMIC;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.dat.ReturnType.LENGTH_ERROR;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.dat.ReturnType.PROTECTION_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Memory windows. No case revokes one key twice, which can crash a kernel with Soft-RoCE. */
@Test(groups = Groups.SMOKE)
public final class WindowTest extends WindowCase {
    @Factory(dataProvider = "entries")
    public WindowTest(String entry) {
        super(entry);
    }

    /** The ways in which a key ends while its connection lasts. */
    public enum Revocation {
        REBIND,
        UNBIND,
        INVALIDATE,
        CLOSE_WINDOW,
        CLOSE_REGION
    }

    /** What can be closed under a bind. */
    public enum Victim {
        WINDOW,
        REGION
    }

    @DataProvider
    public static Object[] revocations() {
        return Revocation.values();
    }

    @DataProvider
    public static Object[] victims() {
        return Victim.values();
    }

    @DataProvider
    public static Object[] remotePrivileges() {
        return new Object[] {REMOTE_READ, REMOTE_WRITE, REMOTE_ATOMIC};
    }

    @Test(dataProvider = "memoryKinds")
    public void windowOpensAPartOfARegionWhoseOwnKeyStaysShut(MemoryKind kind) {
        useWindow(kind);
        assertSame(window.zone(), local.zone());
        assertUnbound();
        assertRefused(INVALID_STATE, window::remote);
        RemoteRegion remoteRegion = bind(START + 1);
        assertEquals(window.region(), Optional.of(local.memory()));
        assertEquals(window.privileges(), READ_AND_WRITE);
        assertEquals(remoteRegion.length(), SIZE);
        assertWritable(remoteRegion, START + 1);
        assertNotWritable(local.memory().remote().slice(START + 1, SIZE));
    }

    @Test(dataProvider = "remotePrivileges")
    public void eachPrivilegeIsEnoughForItsOperationAndNeeded(Privilege privilege) {
        Capabilities.require(local, Capability.RDMA_READ, ATOMICS);
        useWindow();
        local.memory().putLong(START + 8, 100);
        remote.memory().putLong(0, 7);
        Operation operation = access(privilege, bind(START, Set.of(privilege)));
        remote.expectSuccess(operation, 1, 8);
        assertEquals(remote.memory().getLong(0), privilege == REMOTE_WRITE ? 7 : 100);
        long expected = privilege == REMOTE_READ ? 100 : privilege == REMOTE_WRITE ? 7 : 105;
        until("the word is " + expected, () -> local.memory().getLongAcquire(START + 8) == expected);
        Contents.blank(local.memory());
        access(privilege, bind(START, EnumSet.complementOf(EnumSet.of(LOCAL_WRITE, privilege))));
        expectRefusedAccess(operation, 1);
    }

    @Test
    public void windowGrantsNoMoreThanItsOwnPrivileges() {
        useWindow();
        local.useMemory(MemoryKind.ALLOCATED, TestEndpoint.MEMORY);
        assertNotWritable(bind(START, Set.of(REMOTE_READ)));
    }

    @Test(dataProvider = "revocations")
    public void revokedKeyIsRefusedThoughItWasInUse(Revocation revocation) {
        useWindow();
        ByteBuffer buffer = ByteBuffer.allocateDirect(TestEndpoint.MEMORY);
        if (revocation == Revocation.CLOSE_REGION) {
            requireAsTarget(MemoryKind.REGISTERED);
            local.useMemory(local.zone().register(buffer, LOCAL_WRITE));
        }
        RemoteRegion stale = bind(START);
        assertWritable(stale, START);
        switch (revocation) {
            case REBIND -> assertWritable(bind(START), START);
            case UNBIND -> {
                unbind();
                assertUnbound();
                assertRefused(INVALID_STATE, window::remote);
            }
            case INVALIDATE -> {
                invalidate(stale);
                assertUnbound();
            }
            case CLOSE_WINDOW -> window.close();
            case CLOSE_REGION -> {
                local.memory().close();
                assertUnbound();
                local.useMemory(local.zone().register(buffer, LOCAL_WRITE));
            }
        }
        assertNotWritable(stale);
    }

    @Test
    public void windowIsBoundAgainAfterEachWayOfLosingItsKey() {
        useWindow();
        Set<Integer> keys = new HashSet<>();
        List<Runnable> losses = List.of(
                this::unbind,
                () -> invalidate(window.remote()),
                () -> {
                    invalidate(window.remote());
                    assertUnbound();
                    unbind();
                },
                () -> {
                    local.memory().close();
                    local.useMemory(local.zone().allocate(TestEndpoint.MEMORY, LOCAL_WRITE));
                },
                () -> endConnection(remote.endpoint()::disconnect),
                () -> endConnection(local.endpoint()::close));
        unbind();
        keys.add(bind(0).key());
        for (Runnable loss : losses) {
            loss.run();
            assertUnbound();
            RemoteRegion remoteRegion = bind(START);
            assertTrue(keys.add(remoteRegion.key()), "a key came again");
            assertWritable(remoteRegion, START);
        }
    }

    @Test
    public void keyOfAnEndedConnectionIsRefusedAfterAReset() {
        useWindow();
        RemoteRegion stale = bind(START);
        assertWritable(stale, START);
        local.endpoint().disconnect();
        for (TestEndpoint testEndpoint : List.of(local, remote)) {
            testEndpoint.expectEnd(DISCONNECTED);
            testEndpoint.endpoint().reset();
        }
        local.connect(remote);
        assertNotWritable(stale);
    }

    @Test
    public void windowBelongsToOneConnectionUntilItIsUnboundThere() {
        useWindow();
        RemoteRegion remoteRegion = bind(START);
        Endpoint owner = local.endpoint();
        Endpoint user = remote.endpoint();
        reconnect();
        assertRefused(INVALID_STATE, () -> postBind(0, 1, DEFAULT), "endpoint");
        assertRefused(INVALID_STATE, () -> local.endpoint().postUnbind(window, 1, DEFAULT), "endpoint");
        assertNotWritable(remoteRegion);
        local.useEndpoint(owner);
        remote.useEndpoint(user);
        assertWritable(remoteRegion, START);
        unbind();
        reconnect();
        assertWritable(bind(0), 0);
    }

    @Test
    public void windowsOverOneRegionAreIndependent() {
        useWindow();
        MemoryWindow first = window;
        RemoteRegion overlapping = bind(START - 8);
        window = local.zone().createMemoryWindow();
        RemoteRegion remoteRegion = bind(START);
        assertWritable(overlapping, START - 8);
        first.close();
        assertWritable(remoteRegion, START);
        assertNotWritable(RemoteRegion.of(remoteRegion.address(), SIZE, remoteRegion.key() ^ 0x55));
    }

    @Test
    public void accessPastTheEndOfTheRegionIsRefused() {
        useWindow();
        RemoteRegion remoteRegion = bind(TestEndpoint.MEMORY - SIZE);
        assertRefused(
                LENGTH_ERROR,
                () -> remote.endpoint().postRdmaWrite(remote.memory(), 0, SIZE, remoteRegion, 1, 1),
                SIZE);
        assertNotWritable(RemoteRegion.of(remoteRegion.address() + 1, SIZE, remoteRegion.key()));
    }

    @Test
    public void sendBehindEachOfManyRebindsCarriesAKeyThatWorks() {
        useWindow();
        LocalMemoryRegion message = local.zone().allocate(RemoteRegion.TRIPLET_BYTES);
        byte[] triplet = new byte[RemoteRegion.TRIPLET_BYTES];
        Set<Integer> keys = new HashSet<>();
        for (int round = 0; round < 270; round++) {
            long offset = 8L * round;
            remote.receive(triplet.length, round);
            postBind(offset, round, SUPPRESS);
            message.put(0, window.remote().toTriplet());
            local.endpoint().postSend(message, 0, triplet.length, round);
            remote.expectSuccess(RECEIVE, round, triplet.length);
            remote.memory().get(0, triplet);
            RemoteRegion remoteRegion = RemoteRegion.fromTriplet(triplet);
            assertTrue(keys.add(remoteRegion.key()) || round >= 256, "a key came again in round " + round);
            remote.memory().putLong(0, round);
            remote.endpoint().postRdmaWrite(remote.memory(), 0, 8, remoteRegion, 0, round);
            remote.expectSuccess(RDMA_WRITE, round, 8);
            local.expectSuccess(SEND, round, triplet.length);
            until("the write lands", () -> local.memory().getLongAcquire(offset) == offset / 8);
        }
        assertEquals(local.endpoint().counters().get(Counter.BINDS), 270);
    }

    @Test
    public void bindsAndUnbindsKeepTheirPlaceBehindAWaitingSend() {
        useWindow();
        local.send(0, 1);
        postBind(0, 2, DEFAULT);
        local.endpoint().postUnbind(window, 3, DEFAULT);
        assertUnbound();
        postBind(8, 4, DEFAULT);
        postBind(START, 5, DEFAULT);
        RemoteRegion remoteRegion = window.remote();
        local.send(0, 6);
        Marker.assertComesFirst(local, remote);
        remote.receive(0, 1);
        local.expectSuccess(SEND, 1, 0);
        expectDone(BIND, 2);
        expectDone(UNBIND, 3);
        expectDone(BIND, 4);
        expectDone(BIND, 5);
        remote.expectSuccess(RECEIVE, 1, 0);
        Marker.assertComesFirst(local, remote);
        remote.receive(0, 6);
        local.expectSuccess(SEND, 6, 0);
        remote.expectSuccess(RECEIVE, 6, 0);
        assertWritable(remoteRegion, START);
    }

    @Test
    public void rebindNeedsTwoPlacesAndChangesNothingWithout() {
        local.useDepth(2);
        useWindow();
        RemoteRegion remoteRegion = bind(START);
        local.send(0, 1);
        assertFalse(local.endpoint().tryPostBind(window, local.memory(), 0, 8, Set.of(REMOTE_READ), 2, DEFAULT));
        local.send(0, 2);
        assertFalse(local.endpoint().tryPostUnbind(window, 3, DEFAULT));
        assertEquals(window.remote(), remoteRegion);
        assertEquals(window.privileges(), READ_AND_WRITE);
        for (int cookie = 1; cookie <= 2; cookie++) {
            remote.receive(0, cookie);
            remote.expectSuccess(RECEIVE, cookie, 0);
            local.expectSuccess(SEND, cookie, 0);
        }
        assertWritable(remoteRegion, START);
        assertWritable(bind(0), 0);
    }

    @Test
    public void batchedSendWithInvalidateDeliversItsDataAfterTheAccessesBeforeIt() {
        require(Transfer.READ);
        useWindow();
        RemoteRegion remoteRegion = bind(START);
        Contents.write(remote.memory(), 0, SIZE, 1);
        local.endpoint().postReceive(local.memory(), 4096, 4096, 1);
        // What is read back travels in the message, as a storage server's reply would.
        RequestBatch batch = remote.endpoint()
                .createBatch()
                .rdmaWrite(remote.memory(), 0, SIZE, remoteRegion, 0, 2, SUPPRESS)
                .rdmaRead(remote.memory(), 3000, SIZE, remoteRegion, 0, 3, SUPPRESS)
                .sendWithInvalidate(new SegmentList().add(remote.memory(), 512, 3000), remoteRegion, 4, FENCE);
        assertEquals(batch.post(), 3);
        assertEquals(local.expectSuccess(RECEIVE_INVALIDATE, 1, 3000).invalidatedKey(), remoteRegion.key());
        assertRefused(INVALID_STATE, remote.expectSuccess(SEND_WITH_INVALIDATE, 4, 3000)::invalidatedKey);
        Contents.assertHolds(local.memory(), START, SIZE, 1);
        Contents.assertHolds(local.memory(), 4096 + 3000 - SIZE, SIZE, 1);
    }

    @Test
    public void sendWithInvalidateReachesASharedReceive() {
        Capabilities.require(local, SHARED_RECEIVE_QUEUES);
        SharedReceiveQueue queue = local.zone().createSharedReceiveQueue(1, 1);
        local.useEndpoint(options -> options.sharedReceiveQueue(queue));
        useWindow();
        RemoteRegion remoteRegion = bind(START);
        remote.endpoint().postSendWithInvalidate(new SegmentList(), remoteRegion, 1, DEFAULT);
        Marker.assertComesFirst(remote, local);
        assertEquals(window.region(), Optional.of(local.memory()));
        queue.postReceive(new SegmentList(), 2);
        assertEquals(local.expectSuccess(RECEIVE_INVALIDATE, 2, 0).invalidatedKey(), remoteRegion.key());
        remote.expectSuccess(SEND_WITH_INVALIDATE, 1, 0);
        assertUnbound();
        assertNotWritable(remoteRegion);
    }

    @Test
    public void keyOfARegionCannotBeInvalidated() {
        useWindow();
        RemoteRegion region =
                local.useMemory(MemoryKind.ALLOCATED, TestEndpoint.MEMORY).remote();
        assertCannotInvalidate(region);
        reconnect();
        assertWritable(region, 0);
    }

    @Test(dataProvider = "victims")
    public void closingFailsABindThatIsUnderWay(Victim victim) {
        useWindow();
        local.endpoint().postSend(new SegmentList(), 1, DEFAULT);
        postBind(START, 2, SUPPRESS);
        local.endpoint().postSend(new SegmentList(), 3, DEFAULT);
        (victim == Victim.WINDOW ? window : local.memory()).close();
        remote.receive(0, 1);
        local.expectSuccess(SEND, 1, 0);
        local.expectFailure(BIND, 2, BIND_FAILED);
        local.expectFailure(SEND, 3, FLUSHED);
        local.expectEnd(BROKEN);
    }

    @Test
    public void closingTheWindowFailsAnUnbindThatIsUnderWay() {
        useWindow();
        bind(START);
        local.send(0, 1);
        local.endpoint().postUnbind(window, 2, DEFAULT);
        window.close();
        remote.receive(0, 1);
        local.expectSuccess(SEND, 1, 0);
        local.expectFailure(UNBIND, 2, BIND_FAILED);
        local.expectEnd(BROKEN);
    }

    @Test
    public void regionThatTheWindowHasLeftCanBeClosedWhileALaterBindWaits() {
        useWindow();
        LocalMemoryRegion left = local.zone().allocate(SIZE, LOCAL_WRITE);
        local.endpoint().postBind(window, left, 0, SIZE, READ_AND_WRITE, 1, DEFAULT);
        postBind(0, 2, DEFAULT);
        local.send(0, 3);
        postBind(START, 4, DEFAULT);
        expectDone(BIND, 1);
        expectDone(BIND, 2);
        left.close();
        remote.receive(0, 3);
        local.expectSuccess(SEND, 3, 0);
        expectDone(BIND, 4);
        remote.expectSuccess(RECEIVE, 3, 0);
        assertWritable(window.remote(), START);
    }

    @Test
    public void rebindNoticesAnInvalidationThatNoOneHasPolled() {
        useWindow();
        RemoteRegion remoteRegion = bind(0);
        local.receive(8, 1);
        remote.endpoint().postSendWithInvalidate(remote.memory(), 0, 8, remoteRegion, 2, DEFAULT);
        remote.expectSuccess(SEND_WITH_INVALIDATE, 2, 8);
        postBind(START, 3, DEFAULT);
        local.expectSuccess(RECEIVE_INVALIDATE, 1, 8);
        expectDone(BIND, 3);
        Contents.blank(local.memory());
        assertWritable(window.remote(), START);
    }

    @Test
    public void oneSegmentServesForImmediateDataAndInvalidation() {
        useWindow();
        RemoteRegion remoteRegion = bind(START);
        Contents.write(remote.memory(), 0, 16, 7);
        for (int i = 0; i < 3; i++) {
            local.receive(0, i);
        }
        remote.endpoint().postRdmaWriteWithImmediate(remote.memory(), 0, 8, remoteRegion, 0, 41, 0, SUPPRESS);
        remote.endpoint()
                .createBatch()
                .rdmaWriteWithImmediate(remote.memory(), 8, 8, remoteRegion, 8, 42, 0, SUPPRESS)
                .sendWithInvalidate(remote.memory(), 0, 0, remoteRegion, 0, SUPPRESS)
                .post();
        assertEquals(local.expectSuccess(RECEIVE_IMMEDIATE, 0, 8).immediateData(), 41);
        assertEquals(local.expectSuccess(RECEIVE_IMMEDIATE, 1, 8).immediateData(), 42);
        assertEquals(local.expectSuccess(RECEIVE_INVALIDATE, 2, 0).invalidatedKey(), remoteRegion.key());
        Contents.assertHoldsOnly(local.memory(), START, 16, 7);
    }

    @Test
    public void closingTheEndpointFlushesARebindAndFreesTheWindow() {
        useWindow();
        bind(0);
        local.send(0, 1);
        postBind(START, 2, DEFAULT);
        local.endpoint().close();
        local.expectFailure(SEND, 1, FLUSHED);
        local.expectFailure(BIND, 2, FLUSHED);
        local.expectEnd(DISCONNECTED);
        remote.expectEnd(DISCONNECTED);
        assertUnbound();
        reconnect();
        assertWritable(bind(START), START);
    }

    @Test
    public void bindAfterTheEndIsFlushedAndBindsNothing() {
        useWindow();
        local.endpoint().disconnect();
        local.expectEnd(DISCONNECTED);
        postBind(START, 1, SUPPRESS);
        local.expectFailure(BIND, 1, FLUSHED);
        assertUnbound();
    }

    @Test
    public void zoneClosesWithAWindowBoundAndARebindUnderWay() {
        useWindow();
        bind(0);
        local.send(0, 1);
        postBind(START, 2, DEFAULT);
        local.zone().close();
        assertTrue(window.isClosed());
        assertRefused(INVALID_HANDLE, window::remote, "closed");
        assertRefused(INVALID_HANDLE, local.zone()::createMemoryWindow, "closed");
        remote.expectEnd(DISCONNECTED);
    }

    @Test
    public void badBindsAreRefusedAndLeaveTheOldKey() {
        useWindow();
        RemoteRegion remoteRegion = bind(START);
        LocalMemoryRegion memory = local.memory();
        for (long[] range :
                new long[][] {{0, 0}, {0, -1}, {-1, 8}, {TestEndpoint.MEMORY - 7, 8}, {Long.MAX_VALUE, 8}}) {
            assertRefused(
                    INVALID_PARAMETER,
                    () -> local.endpoint().postBind(window, memory, range[0], range[1], READ_AND_WRITE, 1, DEFAULT));
        }
        assertRefused(
                INVALID_PARAMETER,
                () -> local.endpoint().postBind(window, memory, 0, 8, Set.of(LOCAL_WRITE), 1, DEFAULT),
                LOCAL_WRITE);
        LocalMemoryRegion closedRegion = local.zone().allocate(8, LOCAL_WRITE);
        MemoryWindow closedWindow = local.zone().createMemoryWindow();
        closedRegion.close();
        closedWindow.close();
        assertBindRefused(PRIVILEGES_VIOLATION, window, local.zone().allocate(8, REMOTE_READ), LOCAL_WRITE);
        assertBindRefused(INVALID_HANDLE, window, closedRegion, "closed");
        assertBindRefused(INVALID_HANDLE, closedWindow, memory, "closed");
        assertBindRefused(PROTECTION_VIOLATION, window, local.sibling().memory(), "zone");
        assertBindRefused(PROTECTION_VIOLATION, local.sibling().zone().createMemoryWindow(), memory, "zone");
        assertBindRefused(INVALID_HANDLE, remote.zone().createMemoryWindow(), memory, "adapter");
        assertEquals(window.remote(), remoteRegion);
        assertWritable(remoteRegion, START);
        local.useDepth(4);
        assertBindRefused(INVALID_STATE, local.zone().createMemoryWindow(), memory, EndpointState.UNCONNECTED);
    }

    private void assertBindRefused(ReturnType type, MemoryWindow target, LocalMemoryRegion region, Object cause) {
        assertRefused(type, () -> local.endpoint().postBind(target, region, 0, 8, READ_AND_WRITE, 1, DEFAULT), cause);
    }

    private void endConnection(Runnable end) {
        end.run();
        local.expectEnd(DISCONNECTED);
        remote.expectEnd(DISCONNECTED);
        reconnect();
    }

    /** Posts the operation that needs a privilege, on the window's second word. */
    private Operation access(Privilege privilege, RemoteRegion remoteRegion) {
        if (privilege == REMOTE_ATOMIC) {
            remote.endpoint().postFetchAndAdd(remote.memory(), 0, remoteRegion, 8, 5, 1);
            return FETCH_AND_ADD;
        }
        Transfer transfer = privilege == REMOTE_READ ? Transfer.READ : Transfer.WRITE;
        transfer.post(remote.endpoint(), remote.memory(), 0, 8, remoteRegion.slice(8, 8), 1);
        return transfer.operation();
    }
}
