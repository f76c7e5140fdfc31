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
import static org.jdapl.tests.support.Refusals.assertRefused;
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
        assertSame(window.zone(), near.zone());
        assertUnbound();
        assertRefused(INVALID_STATE, window::remote);
        RemoteRegion remote = bind(START + 1);
        assertEquals(window.region(), Optional.of(near.memory()));
        assertEquals(window.privileges(), READ_AND_WRITE);
        assertEquals(remote.length(), SIZE);
        assertWritable(remote, START + 1);
        assertNotWritable(near.memory().remote().slice(START + 1, SIZE));
    }

    @Test(dataProvider = "remotePrivileges")
    public void eachPrivilegeIsEnoughForItsOperationAndNeeded(Privilege privilege) {
        Capabilities.require(near, Capability.RDMA_READ, ATOMICS);
        useWindow();
        near.memory().putLong(START + 8, 100);
        far.memory().putLong(0, 7);
        Operation operation = access(privilege, bind(START, Set.of(privilege)));
        far.expectSuccess(operation, 1, 8);
        assertEquals(far.memory().getLong(0), privilege == REMOTE_WRITE ? 7 : 100);
        long expected = privilege == REMOTE_READ ? 100 : privilege == REMOTE_WRITE ? 7 : 105;
        until("the word is " + expected, () -> near.memory().getLongAcquire(START + 8) == expected);
        Contents.blank(near.memory());
        access(privilege, bind(START, EnumSet.complementOf(EnumSet.of(LOCAL_WRITE, privilege))));
        expectRefusedAccess(operation, 1);
    }

    @Test
    public void windowGrantsNoMoreThanItsOwnPrivileges() {
        useWindow();
        near.useMemory(MemoryKind.ALLOCATED, TestEndpoint.MEMORY);
        assertNotWritable(bind(START, Set.of(REMOTE_READ)));
    }

    @Test(dataProvider = "revocations")
    public void revokedKeyIsRefusedThoughItWasInUse(Revocation revocation) {
        useWindow();
        ByteBuffer buffer = ByteBuffer.allocateDirect(TestEndpoint.MEMORY);
        if (revocation == Revocation.CLOSE_REGION) {
            requireAsTarget(MemoryKind.REGISTERED);
            near.useMemory(near.zone().register(buffer, LOCAL_WRITE));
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
                near.memory().close();
                assertUnbound();
                near.useMemory(near.zone().register(buffer, LOCAL_WRITE));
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
                    near.memory().close();
                    near.useMemory(near.zone().allocate(TestEndpoint.MEMORY, LOCAL_WRITE));
                },
                () -> endConnection(far.endpoint()::disconnect),
                () -> endConnection(near.endpoint()::close));
        unbind();
        keys.add(bind(0).key());
        for (Runnable loss : losses) {
            loss.run();
            assertUnbound();
            RemoteRegion remote = bind(START);
            assertTrue(keys.add(remote.key()), "a key came again");
            assertWritable(remote, START);
        }
    }

    @Test
    public void keyOfAnEndedConnectionIsRefusedAfterAReset() {
        useWindow();
        RemoteRegion stale = bind(START);
        assertWritable(stale, START);
        near.endpoint().disconnect();
        for (TestEndpoint side : List.of(near, far)) {
            side.expectEnd(DISCONNECTED);
            side.endpoint().reset();
        }
        near.connect(far);
        assertNotWritable(stale);
    }

    @Test
    public void windowBelongsToOneConnectionUntilItIsUnboundThere() {
        useWindow();
        RemoteRegion remote = bind(START);
        Endpoint owner = near.endpoint();
        Endpoint user = far.endpoint();
        reconnect();
        assertRefused(INVALID_STATE, () -> postBind(0, 1, DEFAULT), "endpoint");
        assertRefused(INVALID_STATE, () -> near.endpoint().postUnbind(window, 1, DEFAULT), "endpoint");
        assertNotWritable(remote);
        near.useEndpoint(owner);
        far.useEndpoint(user);
        assertWritable(remote, START);
        unbind();
        reconnect();
        assertWritable(bind(0), 0);
    }

    @Test
    public void windowsOverOneRegionAreIndependent() {
        useWindow();
        MemoryWindow first = window;
        RemoteRegion overlapping = bind(START - 8);
        window = near.zone().createMemoryWindow();
        RemoteRegion remote = bind(START);
        assertWritable(overlapping, START - 8);
        first.close();
        assertWritable(remote, START);
        assertNotWritable(RemoteRegion.of(remote.address(), SIZE, remote.key() ^ 0x55));
    }

    @Test
    public void accessPastTheEndOfTheRegionIsRefused() {
        useWindow();
        RemoteRegion remote = bind(TestEndpoint.MEMORY - SIZE);
        assertRefused(LENGTH_ERROR, () -> far.endpoint().postRdmaWrite(far.memory(), 0, SIZE, remote, 1, 1), SIZE);
        assertNotWritable(RemoteRegion.of(remote.address() + 1, SIZE, remote.key()));
    }

    @Test
    public void sendBehindEachOfManyRebindsCarriesAKeyThatWorks() {
        useWindow();
        LocalMemoryRegion message = near.zone().allocate(RemoteRegion.TRIPLET_BYTES);
        byte[] triplet = new byte[RemoteRegion.TRIPLET_BYTES];
        Set<Integer> keys = new HashSet<>();
        for (int round = 0; round < 270; round++) {
            long offset = 8L * round;
            far.receive(triplet.length, round);
            postBind(offset, round, SUPPRESS);
            message.put(0, window.remote().toTriplet());
            near.endpoint().postSend(message, 0, triplet.length, round);
            far.expectSuccess(RECEIVE, round, triplet.length);
            far.memory().get(0, triplet);
            RemoteRegion remote = RemoteRegion.fromTriplet(triplet);
            assertTrue(keys.add(remote.key()) || round >= 256, "a key came again in round " + round);
            far.memory().putLong(0, round);
            far.endpoint().postRdmaWrite(far.memory(), 0, 8, remote, 0, round);
            far.expectSuccess(RDMA_WRITE, round, 8);
            near.expectSuccess(SEND, round, triplet.length);
            until("the write lands", () -> near.memory().getLongAcquire(offset) == offset / 8);
        }
        assertEquals(near.endpoint().counters().get(Counter.BINDS), 270);
    }

    @Test
    public void bindsAndUnbindsKeepTheirPlaceBehindAWaitingSend() {
        useWindow();
        near.send(0, 1);
        postBind(0, 2, DEFAULT);
        near.endpoint().postUnbind(window, 3, DEFAULT);
        assertUnbound();
        postBind(8, 4, DEFAULT);
        postBind(START, 5, DEFAULT);
        RemoteRegion remote = window.remote();
        near.send(0, 6);
        Marker.assertComesFirst(near, far);
        far.receive(0, 1);
        near.expectSuccess(SEND, 1, 0);
        expectDone(BIND, 2);
        expectDone(UNBIND, 3);
        expectDone(BIND, 4);
        expectDone(BIND, 5);
        far.expectSuccess(RECEIVE, 1, 0);
        Marker.assertComesFirst(near, far);
        far.receive(0, 6);
        near.expectSuccess(SEND, 6, 0);
        far.expectSuccess(RECEIVE, 6, 0);
        assertWritable(remote, START);
    }

    @Test
    public void rebindNeedsTwoPlacesAndChangesNothingWithout() {
        near.useDepth(2);
        useWindow();
        RemoteRegion remote = bind(START);
        near.send(0, 1);
        assertFalse(near.endpoint().tryPostBind(window, near.memory(), 0, 8, Set.of(REMOTE_READ), 2, DEFAULT));
        near.send(0, 2);
        assertFalse(near.endpoint().tryPostUnbind(window, 3, DEFAULT));
        assertEquals(window.remote(), remote);
        assertEquals(window.privileges(), READ_AND_WRITE);
        for (int cookie = 1; cookie <= 2; cookie++) {
            far.receive(0, cookie);
            far.expectSuccess(RECEIVE, cookie, 0);
            near.expectSuccess(SEND, cookie, 0);
        }
        assertWritable(remote, START);
        assertWritable(bind(0), 0);
    }

    @Test
    public void batchedSendWithInvalidateDeliversItsDataAfterTheAccessesBeforeIt() {
        require(Transfer.READ);
        useWindow();
        RemoteRegion remote = bind(START);
        Contents.write(far.memory(), 0, SIZE, 1);
        near.endpoint().postReceive(near.memory(), 4096, 4096, 1);
        // What is read back travels in the message, as a storage server's reply would.
        RequestBatch batch = far.endpoint()
                .createBatch()
                .rdmaWrite(far.memory(), 0, SIZE, remote, 0, 2, SUPPRESS)
                .rdmaRead(far.memory(), 3000, SIZE, remote, 0, 3, SUPPRESS)
                .sendWithInvalidate(new SegmentList().add(far.memory(), 512, 3000), remote, 4, FENCE);
        assertEquals(batch.post(), 3);
        assertEquals(near.expectSuccess(RECEIVE_INVALIDATE, 1, 3000).invalidatedKey(), remote.key());
        assertRefused(INVALID_STATE, far.expectSuccess(SEND_WITH_INVALIDATE, 4, 3000)::invalidatedKey);
        Contents.assertHolds(near.memory(), START, SIZE, 1);
        Contents.assertHolds(near.memory(), 4096 + 3000 - SIZE, SIZE, 1);
    }

    @Test
    public void sendWithInvalidateReachesASharedReceive() {
        Capabilities.require(near, SHARED_RECEIVE_QUEUES);
        SharedReceiveQueue queue = near.zone().createSharedReceiveQueue(1, 1);
        near.useEndpoint(options -> options.sharedReceiveQueue(queue));
        useWindow();
        RemoteRegion remote = bind(START);
        far.endpoint().postSendWithInvalidate(new SegmentList(), remote, 1, DEFAULT);
        Marker.assertComesFirst(far, near);
        assertEquals(window.region(), Optional.of(near.memory()));
        queue.postReceive(new SegmentList(), 2);
        assertEquals(near.expectSuccess(RECEIVE_INVALIDATE, 2, 0).invalidatedKey(), remote.key());
        far.expectSuccess(SEND_WITH_INVALIDATE, 1, 0);
        assertUnbound();
        assertNotWritable(remote);
    }

    @Test
    public void keyOfARegionCannotBeInvalidated() {
        useWindow();
        RemoteRegion region =
                near.useMemory(MemoryKind.ALLOCATED, TestEndpoint.MEMORY).remote();
        assertCannotInvalidate(region);
        reconnect();
        assertWritable(region, 0);
    }

    @Test(dataProvider = "victims")
    public void closingFailsABindThatIsUnderWay(Victim victim) {
        useWindow();
        near.endpoint().postSend(new SegmentList(), 1, DEFAULT);
        postBind(START, 2, SUPPRESS);
        near.endpoint().postSend(new SegmentList(), 3, DEFAULT);
        (victim == Victim.WINDOW ? window : near.memory()).close();
        far.receive(0, 1);
        near.expectSuccess(SEND, 1, 0);
        near.expectFailure(BIND, 2, BIND_FAILED);
        near.expectFailure(SEND, 3, FLUSHED);
        near.expectEnd(BROKEN);
    }

    @Test
    public void closingTheWindowFailsAnUnbindThatIsUnderWay() {
        useWindow();
        bind(START);
        near.send(0, 1);
        near.endpoint().postUnbind(window, 2, DEFAULT);
        window.close();
        far.receive(0, 1);
        near.expectSuccess(SEND, 1, 0);
        near.expectFailure(UNBIND, 2, BIND_FAILED);
        near.expectEnd(BROKEN);
    }

    @Test
    public void regionThatTheWindowHasLeftCanBeClosedWhileALaterBindWaits() {
        useWindow();
        LocalMemoryRegion left = near.zone().allocate(SIZE, LOCAL_WRITE);
        near.endpoint().postBind(window, left, 0, SIZE, READ_AND_WRITE, 1, DEFAULT);
        postBind(0, 2, DEFAULT);
        near.send(0, 3);
        postBind(START, 4, DEFAULT);
        expectDone(BIND, 1);
        expectDone(BIND, 2);
        left.close();
        far.receive(0, 3);
        near.expectSuccess(SEND, 3, 0);
        expectDone(BIND, 4);
        far.expectSuccess(RECEIVE, 3, 0);
        assertWritable(window.remote(), START);
    }

    @Test
    public void rebindNoticesAnInvalidationThatNoOneHasPolled() {
        useWindow();
        RemoteRegion remote = bind(0);
        near.receive(8, 1);
        far.endpoint().postSendWithInvalidate(far.memory(), 0, 8, remote, 2, DEFAULT);
        far.expectSuccess(SEND_WITH_INVALIDATE, 2, 8);
        postBind(START, 3, DEFAULT);
        near.expectSuccess(RECEIVE_INVALIDATE, 1, 8);
        expectDone(BIND, 3);
        Contents.blank(near.memory());
        assertWritable(window.remote(), START);
    }

    @Test
    public void oneSegmentServesForImmediateDataAndInvalidation() {
        useWindow();
        RemoteRegion remote = bind(START);
        Contents.write(far.memory(), 0, 16, 7);
        for (int i = 0; i < 3; i++) {
            near.receive(0, i);
        }
        far.endpoint().postRdmaWriteWithImmediate(far.memory(), 0, 8, remote, 0, 41, 0, SUPPRESS);
        far.endpoint()
                .createBatch()
                .rdmaWriteWithImmediate(far.memory(), 8, 8, remote, 8, 42, 0, SUPPRESS)
                .sendWithInvalidate(far.memory(), 0, 0, remote, 0, SUPPRESS)
                .post();
        assertEquals(near.expectSuccess(RECEIVE_IMMEDIATE, 0, 8).immediateData(), 41);
        assertEquals(near.expectSuccess(RECEIVE_IMMEDIATE, 1, 8).immediateData(), 42);
        assertEquals(near.expectSuccess(RECEIVE_INVALIDATE, 2, 0).invalidatedKey(), remote.key());
        Contents.assertHoldsOnly(near.memory(), START, 16, 7);
    }

    @Test
    public void closingTheEndpointFlushesARebindAndFreesTheWindow() {
        useWindow();
        bind(0);
        near.send(0, 1);
        postBind(START, 2, DEFAULT);
        near.endpoint().close();
        near.expectFailure(SEND, 1, FLUSHED);
        near.expectFailure(BIND, 2, FLUSHED);
        near.expectEnd(DISCONNECTED);
        far.expectEnd(DISCONNECTED);
        assertUnbound();
        reconnect();
        assertWritable(bind(START), START);
    }

    @Test
    public void bindAfterTheEndIsFlushedAndBindsNothing() {
        useWindow();
        near.endpoint().disconnect();
        near.expectEnd(DISCONNECTED);
        postBind(START, 1, SUPPRESS);
        near.expectFailure(BIND, 1, FLUSHED);
        assertUnbound();
    }

    @Test
    public void zoneClosesWithAWindowBoundAndARebindUnderWay() {
        useWindow();
        bind(0);
        near.send(0, 1);
        postBind(START, 2, DEFAULT);
        near.zone().close();
        assertTrue(window.isClosed());
        assertRefused(INVALID_HANDLE, window::remote, "closed");
        assertRefused(INVALID_HANDLE, near.zone()::createMemoryWindow, "closed");
        far.expectEnd(DISCONNECTED);
    }

    @Test
    public void badBindsAreRefusedAndLeaveTheOldKey() {
        useWindow();
        RemoteRegion remote = bind(START);
        LocalMemoryRegion memory = near.memory();
        for (long[] range :
                new long[][] {{0, 0}, {0, -1}, {-1, 8}, {TestEndpoint.MEMORY - 7, 8}, {Long.MAX_VALUE, 8}}) {
            assertRefused(
                    INVALID_PARAMETER,
                    () -> near.endpoint().postBind(window, memory, range[0], range[1], READ_AND_WRITE, 1, DEFAULT));
        }
        assertRefused(
                INVALID_PARAMETER,
                () -> near.endpoint().postBind(window, memory, 0, 8, Set.of(LOCAL_WRITE), 1, DEFAULT),
                LOCAL_WRITE);
        LocalMemoryRegion closedRegion = near.zone().allocate(8, LOCAL_WRITE);
        MemoryWindow closedWindow = near.zone().createMemoryWindow();
        closedRegion.close();
        closedWindow.close();
        assertBindRefused(PRIVILEGES_VIOLATION, window, near.zone().allocate(8, REMOTE_READ), LOCAL_WRITE);
        assertBindRefused(INVALID_HANDLE, window, closedRegion, "closed");
        assertBindRefused(INVALID_HANDLE, closedWindow, memory, "closed");
        assertBindRefused(PROTECTION_VIOLATION, window, near.sibling().memory(), "zone");
        assertBindRefused(PROTECTION_VIOLATION, near.sibling().zone().createMemoryWindow(), memory, "zone");
        assertBindRefused(INVALID_HANDLE, far.zone().createMemoryWindow(), memory, "adapter");
        assertEquals(window.remote(), remote);
        assertWritable(remote, START);
        near.useDepth(4);
        assertBindRefused(INVALID_STATE, near.zone().createMemoryWindow(), memory, EndpointState.UNCONNECTED);
    }

    private void assertBindRefused(ReturnType type, MemoryWindow target, LocalMemoryRegion region, Object cause) {
        assertRefused(type, () -> near.endpoint().postBind(target, region, 0, 8, READ_AND_WRITE, 1, DEFAULT), cause);
    }

    private void endConnection(Runnable end) {
        end.run();
        near.expectEnd(DISCONNECTED);
        far.expectEnd(DISCONNECTED);
        reconnect();
    }

    /** Posts the operation that needs a privilege, on the window's second word. */
    private Operation access(Privilege privilege, RemoteRegion remote) {
        if (privilege == REMOTE_ATOMIC) {
            far.endpoint().postFetchAndAdd(far.memory(), 0, remote, 8, 5, 1);
            return FETCH_AND_ADD;
        }
        Transfer transfer = privilege == REMOTE_READ ? Transfer.READ : Transfer.WRITE;
        transfer.post(far.endpoint(), far.memory(), 0, 8, remote.slice(8, 8), 1);
        return transfer.operation();
    }
}
