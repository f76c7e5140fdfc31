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
import org.jdapl.internal.common.device.CompletionQueue;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.Domain;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.device.Gid;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.device.QueueLock;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Poller;
import org.jdapl.internal.common.os.Undo;
import org.jspecify.annotations.Nullable;

/** One open {@code scif0} adapter. */
final class ScifDevice implements Device {
    static final int MTU = 4096;
    static final long MAX_TRANSFER = 1L << 31;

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
                    Bell.MAX_QUEUES - OWN_QUEUES,
                    RegionTable.MAX_KEYS,
                    MAX_REGION,
                    RegionTable.MAX_KEYS,
                    Integer.MAX_VALUE,
                    MAX_DEPTH,
                    MAX_SEGMENTS));

    final DeviceContext context;
    final Bell bell;
    final Poller poller;
    final Links links;
    final RegionTable regions = new RegionTable();
    final Atomics atomics = new Atomics();

    /** Guarded by its monitor. */
    final Map<DatagramRoute.Target, DatagramRoute> routes = new HashMap<>();

    private final Directory directory;
    private final ProgressThread progress;
    private final Map<Integer, ScifPair> pairs = new HashMap<>();
    private final BitSet queueIndexes = new BitSet();
    private final Undo resources = new Undo();
    private volatile ScifCompletionQueue[] queues = {};
    private int lastDomain;

    /** A random start keeps messages for an earlier holder of our LID from finding a queue pair. */
    private int lastQueuePair = ThreadLocalRandom.current().nextInt(FIRST_QUEUE_PAIR, MAX_QUEUE_PAIR);

    ScifDevice(DeviceContext context) {
        this.context = context;
        try (Undo undo = new Undo()) {
            undo.add(resources::close);
            Rendezvous rendezvous = new Rendezvous(context.settings());
            Descriptor bellFile = Bell.createFile();
            resources.add(bellFile::close);
            bell = new Bell(bellFile);
            resources.add(bell::unmap);
            poller = new Poller("scif0-sockets");
            resources.add(poller::close);
            synchronized (this) {
                links = new Links(this, rendezvous, bellFile);
            }
            resources.add(links::close);
            directory = new Directory(this, rendezvous);
            resources.add(directory::close);
            progress = new ProgressThread(this);
            resources.add(progress::stop);
            undo.commit();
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
    public synchronized Domain createDomain() {
        return new ScifDomain(this, ++lastDomain);
    }

    @Override
    public synchronized CompletionQueue createCompletionQueue(QueueLock lock) {
        int index = queueIndexes.nextClearBit(0);
        if (index == Bell.MAX_QUEUES) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "an adapter on scif0 has room for " + (Bell.MAX_QUEUES - OWN_QUEUES)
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

    ScifCompletionQueue[] queues() {
        return queues;
    }

    synchronized void remove(ScifCompletionQueue queue) {
        queueIndexes.clear(queue.index);
        queues = Arrays.stream(queues).filter(other -> other != queue).toArray(ScifCompletionQueue[]::new);
    }

    synchronized QueuePair addPair(IntFunction<ScifPair> constructor) {
        do {
            lastQueuePair = lastQueuePair == MAX_QUEUE_PAIR ? FIRST_QUEUE_PAIR : lastQueuePair + 1;
        } while (pairs.containsKey(lastQueuePair));
        ScifPair pair = constructor.apply(lastQueuePair);
        pairs.put(lastQueuePair, pair);
        return pair;
    }

    synchronized void removePair(int number) {
        pairs.remove(number);
    }

    synchronized @Nullable ScifPair pair(int number) {
        return pairs.get(number);
    }

    /** Returns once no thread can still be using what was put out of the data path's reach before this call. */
    void awaitDataPath() {
        for (ScifCompletionQueue queue : queues) {
            queue.lock().passThrough();
        }
    }
}
