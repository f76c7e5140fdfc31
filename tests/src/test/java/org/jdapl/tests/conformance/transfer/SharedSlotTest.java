package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Shared receives that finish, and are taken, in another order than they were posted in. */
@Test(groups = Groups.SMOKE)
public final class SharedSlotTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public SharedSlotTest(String entry) {
        super(entry);
    }

    @Test
    public void completionNamesItsEndpointAndKeepsImmediateData() {
        require(Capability.SHARED_RECEIVE_QUEUES);
        require(Transfer.WRITE_WITH_IMMEDIATE);
        SharedReceiveQueue shared = remote.zone().createSharedReceiveQueue(2, 1);
        Link first = link(shared);
        Link second = link(shared);
        post(shared, 0);
        post(shared, 1);

        second.deliver(0);
        second.take(0);
        TestEndpoint writer = first.sender();
        Transfer.WRITE_WITH_IMMEDIATE.post(
                writer.endpoint(), writer.memory(), 0, 8, remote.memory().remote(), 1);
        Transfer.WRITE_WITH_IMMEDIATE.expectAtTarget(first.receiver(), 1, 8);
    }

    @Test
    public void untakenEventKeepsItsSlotWhileTheOtherIsReused() {
        require(Capability.SHARED_RECEIVE_QUEUES);
        SharedReceiveQueue shared = remote.zone().createSharedReceiveQueue(2, 1);
        Link slow = link(shared);
        Link quick = link(shared);
        post(shared, 0);
        slow.deliver(0);
        for (int cookie = 1; cookie < 6; cookie++) {
            post(shared, cookie);
            assertFalse(shared.tryPostReceive(remote.memory(), 0, 8, -1));
            quick.deliver(cookie);
            quick.take(cookie);
        }
        slow.take(0);
        LongStream.range(0, 6).forEach(cookie -> assertEquals(remote.memory().getLong(8 * cookie), cookie));
    }

    @Test
    public void resizeAddsSlots() {
        require(Capability.SHARED_RECEIVE_QUEUES);
        SharedReceiveQueue shared = remote.zone().createSharedReceiveQueue(1, 1);
        Link link = link(shared);
        post(shared, 0);
        shared.resize(20);
        IntStream.range(1, 20).forEach(cookie -> post(shared, cookie));
        IntStream.range(0, 20).forEach(link::deliver);
        IntStream.range(0, 20).forEach(link::take);
        LongStream.range(0, 20).forEach(cookie -> assertEquals(remote.memory().getLong(8 * cookie), cookie));
    }

    private record Link(TestEndpoint sender, TestEndpoint receiver) {
        void deliver(long cookie) {
            int queued = receiver.events().size();
            sender.memory().putLong(0, cookie);
            sender.send(8, cookie);
            sender.expectSuccess(SEND, cookie, 8);
            until("the message has arrived", () -> receiver.events().size() > queued);
        }

        void take(long cookie) {
            receiver.expectSuccess(RECEIVE, cookie, 8);
        }
    }

    /** Connects to an endpoint of the queue that has a dispatcher of its own. */
    private Link link(SharedReceiveQueue shared) {
        Link link = new Link(local.sibling(), remote.sibling());
        EndpointOptions options = EndpointOptions.builder(link.receiver().events())
                .sharedReceiveQueue(shared)
                .build();
        link.receiver().useEndpoint(remote.zone().createEndpoint(options));
        link.sender().connect(link.receiver());
        return link;
    }

    private void post(SharedReceiveQueue shared, long cookie) {
        shared.postReceive(remote.memory(), 8 * cookie, 8, cookie);
    }
}
