package org.jdapl.tests.conformance;

import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.tests.support.Waiting.until;

import org.jdapl.dat.EndpointState;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;

/** Cases that hold both ends, each on an adapter of its own. */
public abstract class OneProcessCase extends ConformanceCase {
    protected TestEndpoint remote;

    protected OneProcessCase(String entry) {
        super(entry);
    }

    /** Waits until the remote side has the writes that have completed, where their completions do not show that. */
    protected final void awaitWrites(TestEndpoint writer) {
        if (!writer.isAcknowledged()) {
            try (LocalMemoryRegion source = remote.zone().allocate(1, Privilege.REMOTE_READ);
                    LocalMemoryRegion target = writer.zone().allocate(1, writer.readTargetPrivileges())) {
                writer.endpoint().postRdmaRead(target, 0, 1, source.remote(), 0, 0);
                writer.expectSuccess(Operation.RDMA_READ, 0, 1);
            }
        }
    }

    @Override
    protected final AutoCloseable openOtherEnd() {
        remote = SharedAdapters.newTestEndpoint(entry, "remote");
        return remote;
    }

    /** Connects if need be, and queues completions with the cookies 0, 1 and so on at the local side. */
    protected final void queueCompletions(int count) {
        if (local.endpoint().state() == EndpointState.UNCONNECTED) {
            local.connect(remote);
        }
        int expected = local.events().size() + count;
        for (int cookie = 0; cookie < count; cookie++) {
            local.endpoint().postRdmaWrite(local.memory(), 0, 8, remote.memory().remote(), 0, cookie);
        }
        until(expected + " events are queued", () -> local.events().size() == expected);
    }

    /** Asserts that a new endpoint's request is refused, and not by the listening application. */
    protected final void assertRequestRejected(ServicePoint listener) {
        TestEndpoint client = local.sibling();
        client.startConnect(listener);
        client.expectEnd(NON_PEER_REJECTED);
    }

    /** Asserts that nothing is queued or outstanding, and that a message gets from the local side to the far one. */
    protected final void assertConnectionWorks() {
        Contents.write(local.memory(), 0, 100, 77);
        remote.receive(100, 771);
        local.send(100, 772);
        local.expectSuccess(SEND, 772, 100);
        remote.expectSuccess(RECEIVE, 771, 100);
        Contents.assertHolds(remote.memory(), 0, 100, 77);
        Events.assertEmpty(local.events());
    }
}
