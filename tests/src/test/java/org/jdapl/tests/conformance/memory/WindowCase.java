package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.Capability.MEMORY_WINDOWS;
import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionStatus.REMOTE_ACCESS;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.Operation.BIND;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.RECEIVE_INVALIDATE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Operation.SEND_WITH_INVALIDATE;
import static org.jdapl.dat.Operation.UNBIND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Event;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;

/**
 * Cases in which the local side binds a window over memory that has no remote privilege, and the remote side uses it.
 */
public abstract class WindowCase extends OneProcessCase {
    static final int START = 1024;
    static final int SIZE = 512;
    static final Set<Privilege> READ_AND_WRITE = Set.of(REMOTE_READ, REMOTE_WRITE);

    MemoryWindow window;

    WindowCase(String entry) {
        super(entry);
    }

    /** Connects, and creates the window and its memory. */
    final void useWindow() {
        useWindow(MemoryKind.ALLOCATED);
    }

    final void useWindow(MemoryKind kind) {
        Capabilities.require(local, MEMORY_WINDOWS);
        requireAsTarget(kind);
        local.useMemory(kind.create(local.zone(), TestEndpoint.MEMORY, LOCAL_WRITE));
        window = local.zone().createMemoryWindow();
        local.connect(remote);
    }

    /** Connects new endpoints. */
    final void reconnect() {
        local.useDepth(16);
        remote.useDepth(16);
        local.connect(remote);
    }

    final void postBind(long offset, long cookie, CompletionFlags flags) {
        local.endpoint().postBind(window, local.memory(), offset, SIZE, READ_AND_WRITE, cookie, flags);
    }

    /** Binds for reading and writing, and waits until that is done. */
    final RemoteRegion bind(long offset) {
        return bind(offset, READ_AND_WRITE);
    }

    final RemoteRegion bind(long offset, Set<Privilege> privileges) {
        local.endpoint().postBind(window, local.memory(), offset, SIZE, privileges, 51, DEFAULT);
        expectDone(BIND, 51);
        return window.remote();
    }

    final void unbind() {
        local.endpoint().postUnbind(window, 52, DEFAULT);
        expectDone(UNBIND, 52);
    }

    final void expectDone(Operation operation, long cookie) {
        local.expectSuccess(operation, cookie, 0);
    }

    /** Has the remote side revoke a key with a message. */
    final void invalidate(RemoteRegion target) {
        local.receive(0, 53);
        remote.endpoint().postSendWithInvalidate(new SegmentList(), target, 54, DEFAULT);
        remote.expectSuccess(SEND_WITH_INVALIDATE, 54, 0);
        assertEquals(local.expectSuccess(RECEIVE_INVALIDATE, 53, 0).invalidatedKey(), target.key());
    }

    /** Asserts that a write through a key fills the window at an offset and nothing else, then blanks the memory. */
    final void assertWritable(RemoteRegion target, long offset) {
        Contents.write(remote.memory(), 0, SIZE, offset);
        remote.endpoint().postRdmaWrite(remote.memory(), 0, SIZE, target, 0, 55);
        local.receive(0, 56);
        remote.endpoint().postSend(remote.memory(), 0, 0, 57, DEFAULT);
        remote.expectSuccess(RDMA_WRITE, 55, SIZE);
        // A send finishes after its receive, so a disconnect that follows could still flush it.
        remote.expectSuccess(SEND, 57, 0);
        local.expectSuccess(RECEIVE, 56, 0);
        Contents.assertHoldsOnly(local.memory(), offset, SIZE, offset);
        Contents.blank(local.memory());
    }

    /** Asserts that a write through a key breaks the connection and touches nothing. */
    final void assertNotWritable(RemoteRegion target) {
        Contents.write(remote.memory(), 0, target.length(), 1);
        remote.endpoint().postRdmaWrite(remote.memory(), 0, target.length(), target, 0, 58);
        expectRefusedAccess(RDMA_WRITE, 58);
    }

    final void expectRefusedAccess(Operation operation, long cookie) {
        remote.expectFailure(operation, cookie, REMOTE_ACCESS);
        remote.expectEnd(BROKEN);
        local.expectEnd(BROKEN, DISCONNECTED);
        Contents.assertBlank(local.memory());
    }

    /** Asserts that a message which tries to revoke a key is not delivered, and breaks the connection. */
    final void assertCannotInvalidate(RemoteRegion target) {
        local.receive(0, 59);
        remote.endpoint().postSendWithInvalidate(new SegmentList(), target, 60, DEFAULT);
        List<Event> receives = local.awaitEnd(BROKEN, DISCONNECTED);
        assertEquals(receives.size(), 1);
        assertNotEquals(receives.get(0).status(), SUCCESS);
        assertEquals(remote.awaitEnd(BROKEN, DISCONNECTED).size(), 1);
    }

    final void assertUnbound() {
        assertEquals(window.region(), Optional.empty());
        assertEquals(window.privileges(), Set.of());
    }
}
