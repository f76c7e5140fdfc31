package org.jdapl.internal.scif;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.control.PeerSockets;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.control.ScifQualifierDirectory;
import org.jdapl.internal.scif.control.SocketNamespace;
import org.jdapl.internal.scif.memory.RegionTable;
import org.jdapl.internal.scif.queue.AddressHandleTable;
import org.jdapl.internal.scif.queue.CompletionQueueTable;
import org.jdapl.internal.scif.queue.QueuePairContext;
import org.jdapl.internal.scif.queue.QueuePairTable;
import org.jdapl.internal.scif.queue.ScifProgressAgent;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jdapl.internal.scif.shm.SharedChannel;

/** One open {@code scif0} adapter. This class builds the parts of the adapter, and closes them in reverse order. */
final class ScifDevice implements Device {
    private static final int MAX_DEPTH = 1 << 16;
    private static final int MAX_SEGMENTS = 32;

    /** What a process's address space can hold. */
    private static final long MAX_REGION = 1L << 47;

    static final DeviceAttributes ATTRIBUTES = new DeviceAttributes(
            ScifDriver.NAME,
            1,
            MAX_DEPTH,
            MAX_SEGMENTS,
            SharedChannel.MAX_TRANSFER,
            16,
            1 << 22,
            SharedChannel.MTU,
            Set.of(
                    Capability.RDMA_READ,
                    Capability.IMMEDIATE_DATA,
                    Capability.ATOMICS,
                    Capability.PEER_DEATH_DETECTION,
                    Capability.DATAGRAMS,
                    Capability.SHARED_RECEIVE_QUEUES,
                    Capability.MEMORY_WINDOWS,
                    Capability.REMOTE_ACCESS_TO_ANY_MEMORY),
            new DeviceAttributes.Identity("shared memory", "", 0, Gid.UNKNOWN, true),
            new DeviceAttributes.ObjectLimits(
                    Integer.MAX_VALUE,
                    QueuePairTable.MAX_QUEUE_PAIRS,
                    CompletionQueueTable.MAX_APPLICATION_QUEUES,
                    RegionTable.MAX_KEYS,
                    MAX_REGION,
                    RegionTable.MAX_KEYS,
                    Integer.MAX_VALUE,
                    MAX_DEPTH,
                    MAX_SEGMENTS));

    private final Rollback resources = new Rollback();

    private final PeerSockets peers;
    private final RegionTable regions;
    private final CompletionQueueTable completionQueues;
    private final QueuePairTable queuePairs;
    private final QueuePairContext queuePairContext;
    private final AddressHandleTable addressHandles;
    private final ScifQualifierDirectory directory;
    private final AtomicInteger lastDomainId = new AtomicInteger();

    ScifDevice(DeviceContext adapter) {
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            SocketNamespace namespace = new SocketNamespace(adapter.settings());
            FileDescriptor doorbellFile = DoorbellPage.createFile();
            resources.add(doorbellFile::close);
            DoorbellPage doorbellPage = new DoorbellPage(doorbellFile);
            resources.add(doorbellPage::unmap);
            EpollLoop loop = new EpollLoop("scif0-sockets");
            resources.add(loop::close);
            ScifContext context = new ScifContext(adapter.log(), loop, doorbellPage);
            regions = new RegionTable(context);
            completionQueues = new CompletionQueueTable(context);
            queuePairs = new QueuePairTable(context);
            peers = new PeerSockets(
                    context, namespace, doorbellFile, queuePairs, regions, adapter.listener()::peerLost);
            resources.add(peers::close);
            queuePairContext = new QueuePairContext(context, peers, regions);
            addressHandles = new AddressHandleTable(context, peers);
            directory = new ScifQualifierDirectory(context, namespace);
            resources.add(directory::close);
            ScifProgressAgent progress = new ScifProgressAgent(context, completionQueues);
            progress.start();
            resources.add(progress::stop);
            rollback.commit();
        }
    }

    @Override
    public DeviceAttributes attributes() {
        return ATTRIBUTES;
    }

    @Override
    public FabricAddress address() {
        return peers.address();
    }

    @Override
    public ProtectionDomain createProtectionDomain() {
        return new ScifProtectionDomain(
                lastDomainId.incrementAndGet(), regions, queuePairs, queuePairContext, addressHandles);
    }

    @Override
    public CompletionQueue createCompletionQueue(QueueLock lock) {
        return completionQueues.create(lock);
    }

    @Override
    public Optional<QualifierDirectory> directory() {
        return Optional.of(directory);
    }

    @Override
    public void close() {
        resources.close();
    }

    /**
     * For tests: tells whether a QP exists. The look-up takes the device monitor, so it also waits for the control
     * message that is being handled.
     */
    boolean hasQueuePair(int number) {
        return queuePairs.contains(number);
    }
}
