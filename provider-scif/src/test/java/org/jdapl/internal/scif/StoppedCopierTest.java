package org.jdapl.internal.scif;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.SocketNamespace;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.testng.annotations.Test;

/** The test plays a peer that has begun a direct copy on each of its connections, and never ends it. */
public class StoppedCopierTest {
    private static final FabricAddress PEER = new FabricAddress(0xc000, new Gid(1, 2));
    private static final int PEER_QUEUE_PAIR = 7;
    private static final int CONNECTIONS = 8;

    @Test(timeOut = 60_000)
    public void stopDoesNotWaitButIsFinishedOnlyAtTheDeadline() throws Exception {
        Node node = new Node();
        FileDescriptor descriptor = SeqpacketSocket.create();
        try (Rollback resources = new Rollback();
                SeqpacketSocket socket = new SeqpacketSocket(descriptor, ControlMessage.BYTES);
                FileDescriptor doorbellPage = DoorbellPage.createFile()) {
            resources.add(node::close);
            String name =
                    '\0' + SocketNamespace.adapterName(node.device.address().lid());
            assertEquals(SeqpacketSocket.connect(descriptor, SeqpacketSocket.address(name)), 0);
            assertEquals(socket.send(ControlMessage.open(PEER).bytes(), doorbellPage), 0);
            ProtectionDomain domain = node.device.createProtectionDomain();
            CompletionQueue queue = node.device.createCompletionQueue(new QueueLock());
            List<QueuePair> queuePairs = new ArrayList<>();
            for (int i = 0; i < CONNECTIONS; i++) {
                QueuePair qp = domain.createQueuePair(new QueuePairSpec(
                        ServiceType.RELIABLE, new IdleQueue(queue), new IdleQueue(queue), null, 0, new Deaf()));
                qp.connect(new QueuePair.ConnectParams(
                        node.device.address(), PEER, PEER_QUEUE_PAIR, SharedChannel.MTU, 1, 1, QueuePair.Duty.RECEIVE));
                SharedChannel channel = offerChannel(socket, qp);
                resources.add(channel::unmap);
                assertTrue(channel.beginCopy());
                queuePairs.add(qp);
            }

            long start = System.nanoTime();
            int unfinished = 0;
            for (QueuePair qp : queuePairs) {
                qp.stop();
                unfinished += qp.stopped().isDone() ? 0 : 1;
            }
            assertTrue(unfinished > 0, "each stop has waited for the peer, or none waits at all");
            queuePairs.get(0).stopped().get();
            assertTrue(System.nanoTime() - start >= MILLISECONDS.toNanos(500), "the copy was not waited for");
            for (QueuePair qp : queuePairs) {
                qp.stopped().get();
                qp.close();
            }
        }
    }

    private static SharedChannel offerChannel(SeqpacketSocket socket, QueuePair qp) {
        try (FileDescriptor file = SharedChannel.createFile(SharedChannel.Kind.RELIABLE)) {
            SharedChannel channel = new SharedChannel(SharedChannel.Kind.RELIABLE, file);
            assertEquals(
                    socket.send(
                            ControlMessage.connect(PEER_QUEUE_PAIR, qp.number()).bytes(), file),
                    0);
            assertTrue(Backoff.until(() -> channel.responderDomain() != 0, SECONDS.toNanos(30)));
            return channel;
        }
    }

    private static final class IdleQueue extends WorkQueue {
        IdleQueue(CompletionQueue queue) {
            super(queue, 1, 1);
        }

        @Override
        protected void report(
                WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData) {}

        @Override
        protected void onFailure(Operation operation, CompletionStatus status) {}
    }

    private static final class Deaf implements QueuePair.Listener {
        @Override
        public void broken(String reason) {}

        @Override
        public void peerLeft(boolean orderly) {}
    }
}
