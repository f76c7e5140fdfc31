package org.jdapl.internal.scif;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.control.PeerSockets;
import org.jdapl.internal.scif.control.ScifQualifierDirectory;
import org.jdapl.internal.scif.control.SocketNamespace;
import org.jdapl.internal.scif.memory.AtomicExecutor;
import org.jdapl.internal.scif.memory.RegionTable;
import org.jdapl.internal.scif.queue.ScifAddressHandle;
import org.jdapl.internal.scif.queue.ScifCompletionQueue;
import org.jdapl.internal.scif.queue.ScifProgressAgent;
import org.jdapl.internal.scif.queue.ScifQueuePair;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jspecify.annotations.Nullable;

/** One open {@code scif0} adapter. */
public final class ScifDevice implements Device {
    public static final int MTU = 4096;
    public static final long MAX_TRANSFER = 1L << 31;

    private static final int MAX_QUEUE_PAIR = 0xff_ffff;
    private static final int FIRST_QUEUE_PAIR = 2;
    private static final int MAX_DEPTH = 1 << 16;
    private static final int MAX_SEGMENTS = 32;

    /** What a process's address space can hold. */
    private static final long MAX_REGION = 1L << 47;

    /** The adapter and its handshake may have one each. */
    private static final int OWN_QUEUES = 2;

    static final DeviceAttributes ATTRIBUTES = new DeviceAttributes(
            ScifDriver.NAME,
            1,
            MAX_DEPTH,
            MAX_SEGMENTS,
            MAX_TRANSFER,
            16,
            1 << 22,
            MTU,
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
                    MAX_QUEUE_PAIR - FIRST_QUEUE_PAIR,
                    DoorbellPage.MAX_QUEUES - OWN_QUEUES,
                    RegionTable.MAX_KEYS,
                    MAX_REGION,
                    RegionTable.MAX_KEYS,
                    Integer.MAX_VALUE,
                    MAX_DEPTH,
                    MAX_SEGMENTS));

    public final DeviceContext context;
    public final DoorbellPage doorbellPage;
    public final EpollLoop poller;
    public final PeerSockets links;
    public final RegionTable regions = new RegionTable();
    public final AtomicExecutor atomics = new AtomicExecutor();

    /** Guarded by its monitor. */
    public final Map<ScifAddressHandle.Target, ScifAddressHandle> routes = new HashMap<>();

    private final ScifQualifierDirectory directory;
    private final ScifProgressAgent progress;
    private final Map<Integer, ScifQueuePair> pairs = new HashMap<>();
    private final BitSet queueIndexes = new BitSet();
    private final Rollback resources = new Rollback();
    private volatile ScifCompletionQueue[] queues = {};
    private int lastDomain;

    /** A random start keeps messages for an earlier holder of our LID from finding a queue pair. */
    private int lastQueuePair = ThreadLocalRandom.current().nextInt(FIRST_QUEUE_PAIR, MAX_QUEUE_PAIR);

    ScifDevice(DeviceContext context) {
        this.context = context;
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            SocketNamespace rendezvous = new SocketNamespace(context.settings());
            FileDescriptor bellFile = DoorbellPage.createFile();
            resources.add(bellFile::close);
            doorbellPage = new DoorbellPage(bellFile);
            resources.add(doorbellPage::unmap);
            poller = new EpollLoop("scif0-sockets");
            resources.add(poller::close);
            synchronized (this) {
                links = new PeerSockets(this, rendezvous, bellFile);
            }
            resources.add(links::close);
            directory = new ScifQualifierDirectory(this, rendezvous);
            resources.add(directory::close);
            progress = new ScifProgressAgent(this);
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
        return links.address;
    }

    @Override
    public synchronized ProtectionDomain createProtectionDomain() {
        return new ScifProtectionDomain(this, ++lastDomain);
    }

    @Override
    public synchronized CompletionQueue createCompletionQueue(QueueLock lock) {
        int index = queueIndexes.nextClearBit(0);
        if (index == DoorbellPage.MAX_QUEUES) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "an adapter on scif0 has room for " + (DoorbellPage.MAX_QUEUES - OWN_QUEUES)
                            + " dispatchers besides its own; close some");
        }
        ScifCompletionQueue queue = new ScifCompletionQueue(this, index, lock);
        queueIndexes.set(index);
        ScifCompletionQueue[] more = Arrays.copyOf(queues, queues.length + 1);
        more[more.length - 1] = queue;
        queues = more;
        return queue;
    }

    @Override
    public Optional<QualifierDirectory> directory() {
        return Optional.of(directory);
    }

    @Override
    public void close() {
        resources.close();
    }

    public ScifCompletionQueue[] queues() {
        return queues;
    }

    public synchronized void remove(ScifCompletionQueue queue) {
        queueIndexes.clear(queue.index);
        queues = Arrays.stream(queues).filter(other -> other != queue).toArray(ScifCompletionQueue[]::new);
    }

    synchronized QueuePair addPair(IntFunction<ScifQueuePair> constructor) {
        do {
            lastQueuePair = lastQueuePair == MAX_QUEUE_PAIR ? FIRST_QUEUE_PAIR : lastQueuePair + 1;
        } while (pairs.containsKey(lastQueuePair));
        ScifQueuePair qp = constructor.apply(lastQueuePair);
        pairs.put(lastQueuePair, qp);
        return qp;
    }

    public synchronized void removePair(int number) {
        pairs.remove(number);
    }

    public synchronized @Nullable ScifQueuePair qp(int number) {
        return pairs.get(number);
    }

    /** Returns once no thread can still be using what was put out of the data path's reach before this call. */
    public void awaitDataPath() {
        for (ScifCompletionQueue queue : queues) {
            queue.lock().awaitCurrentHolder();
        }
    }
}
