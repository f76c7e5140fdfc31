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

/** Cases in which the near side binds a window over memory that has no remote privilege, and the far side uses it. */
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
        Capabilities.require(near, MEMORY_WINDOWS);
        requireAsTarget(kind);
        near.useMemory(kind.create(near.zone(), TestEndpoint.MEMORY, LOCAL_WRITE));
        window = near.zone().createMemoryWindow();
        near.connect(far);
    }

    /** Connects new endpoints. */
    final void reconnect() {
        near.useDepth(16);
        far.useDepth(16);
        near.connect(far);
    }

    final void postBind(long offset, long cookie, CompletionFlags flags) {
        near.endpoint().postBind(window, near.memory(), offset, SIZE, READ_AND_WRITE, cookie, flags);
    }

    /** Binds for reading and writing, and waits until that is done. */
    final RemoteRegion bind(long offset) {
        return bind(offset, READ_AND_WRITE);
    }

    final RemoteRegion bind(long offset, Set<Privilege> privileges) {
        near.endpoint().postBind(window, near.memory(), offset, SIZE, privileges, 51, DEFAULT);
        expectDone(BIND, 51);
        return window.remote();
    }

    final void unbind() {
        near.endpoint().postUnbind(window, 52, DEFAULT);
        expectDone(UNBIND, 52);
    }

    final void expectDone(Operation operation, long cookie) {
        near.expectSuccess(operation, cookie, 0);
    }

    /** Has the far side revoke a key with a message. */
    final void invalidate(RemoteRegion remote) {
        near.receive(0, 53);
        far.endpoint().postSendWithInvalidate(new SegmentList(), remote, 54, DEFAULT);
        far.expectSuccess(SEND_WITH_INVALIDATE, 54, 0);
        assertEquals(near.expectSuccess(RECEIVE_INVALIDATE, 53, 0).invalidatedKey(), remote.key());
    }

    /** Asserts that a write through a key fills the window at an offset and nothing else, then blanks the memory. */
    final void assertWritable(RemoteRegion remote, long offset) {
        Contents.write(far.memory(), 0, SIZE, offset);
        far.endpoint().postRdmaWrite(far.memory(), 0, SIZE, remote, 0, 55);
        near.receive(0, 56);
        far.endpoint().postSend(far.memory(), 0, 0, 57, DEFAULT);
        far.expectSuccess(RDMA_WRITE, 55, SIZE);
        // A send finishes after its receive, so a disconnect that follows could still flush it.
        far.expectSuccess(SEND, 57, 0);
        near.expectSuccess(RECEIVE, 56, 0);
        Contents.assertHoldsOnly(near.memory(), offset, SIZE, offset);
        Contents.blank(near.memory());
    }

    /** Asserts that a write through a key breaks the connection and touches nothing. */
    final void assertNotWritable(RemoteRegion remote) {
        Contents.write(far.memory(), 0, remote.length(), 1);
        far.endpoint().postRdmaWrite(far.memory(), 0, remote.length(), remote, 0, 58);
        expectRefusedAccess(RDMA_WRITE, 58);
    }

    final void expectRefusedAccess(Operation operation, long cookie) {
        far.expectFailure(operation, cookie, REMOTE_ACCESS);
        far.expectEnd(BROKEN);
        near.expectEnd(BROKEN, DISCONNECTED);
        Contents.assertBlank(near.memory());
    }

    /** Asserts that a message which tries to revoke a key is not delivered, and breaks the connection. */
    final void assertCannotInvalidate(RemoteRegion remote) {
        near.receive(0, 59);
        far.endpoint().postSendWithInvalidate(new SegmentList(), remote, 60, DEFAULT);
        List<Event> receives = near.awaitEnd(BROKEN, DISCONNECTED);
        assertEquals(receives.size(), 1);
        assertNotEquals(receives.get(0).status(), SUCCESS);
        assertEquals(far.awaitEnd(BROKEN, DISCONNECTED).size(), 1);
    }

    final void assertUnbound() {
        assertEquals(window.region(), Optional.empty());
        assertEquals(window.privileges(), Set.of());
    }
}
