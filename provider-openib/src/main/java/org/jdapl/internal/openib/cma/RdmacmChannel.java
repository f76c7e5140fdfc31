package org.jdapl.internal.openib.cma;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.ffi.LibRdmacm;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.jdapl.internal.openib.ffi.RdmacmLibrary;
import org.jdapl.internal.openib.port.DeviceList;
import org.jdapl.internal.openib.port.DeviceNode;
import org.jdapl.internal.openib.port.KeyedExecutor;
import org.jdapl.internal.openib.queue.VerbsDeviceContext;

/**
 * An {@code rdma_event_channel}, which the device's event loop reads. An event is acknowledged as soon as it has been
 * read, and {@code rdma_destroy_id} frees an id only after that. So the address in an event is that of the newest id
 * with that address, even though malloc reuses addresses.
 */
final class RdmacmChannel implements CmaChannel {
    private static final int MAX_PRIVATE_DATA = 255;
    private static final int MAX_THREADS = 64;
    private static final int DESCRIPTORS_TO_START = 4;
    private static final long FREE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final LibRdmacm library = RdmacmLibrary.get();
    private final VerbsDeviceContext device;
    private final CmaSettings settings;
    private final Scheduler scheduler;
    private final long channel;
    private final int fd;

    private final Mapping outgoingData;

    private final KeyedExecutor blockingCalls = new KeyedExecutor("cma", MAX_THREADS);

    /** For the calls that can wait for a silent iWARP peer. */
    private final KeyedExecutor initiatorCalls = new KeyedExecutor("cma", MAX_THREADS);

    /** The ids that have not been freed yet. */
    private final Map<Long, RdmacmId> ids = new ConcurrentHashMap<>();

    /** Changes under both this monitor and the control lock. */
    private volatile boolean closed;

    RdmacmChannel(VerbsDeviceContext device, CmaSettings settings, Scheduler scheduler) {
        this.device = device;
        this.settings = settings;
        this.scheduler = scheduler;
        channel = create();
        fd = RawMemory.getInt(channel + RdmacmAbi.Channel.FD);
        try (Rollback rollback = new Rollback()) {
            rollback.add(() -> library.rdma_destroy_event_channel(channel));
            outgoingData = Mapping.anonymous(MAX_PRIVATE_DATA);
            rollback.add(outgoingData::unmap);
            FileDescriptor.makeNonBlocking(fd);
            device.eventLoop().add(fd, this::takeEvent);
            rollback.commit();
        }
    }

    /** Returns a new {@code rdma_event_channel}. */
    static long create() {
        // Short of descriptors, the library takes the kernel for an older one, and never asks again.
        DeviceList.requireDescriptors(DESCRIPTORS_TO_START);
        long channel = RdmacmLibrary.get().rdma_create_event_channel();
        if (channel == 0) {
            DatException failure = Errno.failure(Errno.last(), "create an rdma_cm channel");
            throw DeviceNode.problemWithRdmaCm().orElse(failure);
        }
        return channel;
    }

    @Override
    public CmaId createId(IaAddress local) {
        assert scheduler.holdsControlLock();
        return adopt(RdmacmLibrary.createId(channel), local);
    }

    @Override
    public synchronized void close() {
        assert scheduler.holdsControlLock();
        closed = true;
        device.eventLoop().remove(fd);
        ids.values().forEach(RdmacmId::destroy);
        ids.values().forEach(RdmacmId::stopAwaitingAnswer);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A destroy never fails.
    public void free() {
        outgoingData.unmap();
        CompletableFuture.allOf(ids.values().stream().map(RdmacmId::destroyed).toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> library.rdma_destroy_event_channel(channel));
        boolean initiatorsAreFree =
                ids.values().stream().anyMatch(RdmacmId::awaitsAnswer) || initiatorCalls.awaitIdle(FREE_TIMEOUT_NANOS);
        if (!blockingCalls.awaitIdle(FREE_TIMEOUT_NANOS) || !initiatorsAreFree) {
            device.log().warn("rdma_cm has not yet freed " + ids.size() + " ids on " + device.port());
        }
    }

    /** Makes a call that may block in the background, after the earlier such calls of the same id. */
    void runInBackground(RdmacmId id, Runnable call) {
        run(id.awaitsAnswer() ? initiatorCalls : blockingCalls, id, call);
    }

    /** Makes the iWARP connects to one address and port in turn, so that a dead peer holds only one thread. */
    void connectInBackground(String destination, Runnable call) {
        run(initiatorCalls, destination, call);
    }

    private static void run(KeyedExecutor executor, Object key, Runnable call) {
        try {
            executor.execute(key, call);
        } catch (DatException noThread) {
            // The call seldom blocks, and an id must be freed even now.
            call.run();
        }
    }

    void forget(RdmacmId id) {
        ids.remove(id.address(), id);
    }

    /** Reports a call that has failed in the background, as the event that the kernel would have sent. */
    void deliverFailure(RdmacmId id, int type, int errno) {
        CmaEvent event =
                new CmaEvent(type, -errno, new CmaConnParams(0, 0, 0, CmaWire.NO_DATA), null, describe(type, -errno));
        deliverSoon(id, event);
    }

    /** The close frees every id, including that of a request which has not been delivered yet. */
    private void deliverSoon(RdmacmId id, CmaEvent event) {
        scheduler.execute(() -> {
            if (!closed) {
                id.deliver(event);
            }
        });
    }

    /** Returns a {@code struct rdma_conn_param}, which is valid until the next call. */
    byte[] parameters(CmaConnParams params) {
        assert scheduler.holdsControlLock();
        return params.toStruct(outgoingData.address());
    }

    private RdmacmId adopt(long address, IaAddress local) {
        RdmacmId id = new RdmacmId(this, address, device, local, settings);
        ids.put(address, id);
        return id;
    }

    /**
     * Takes only one event, so that a flood of requests holds up neither the monitor nor the event loop, which calls
     * again.
     */
    private synchronized void takeEvent() {
        long[] taken = {0};
        if (closed || library.rdma_get_cm_event(channel, taken) != 0) {
            return;
        }
        int errno = Errno.last();
        long event = taken[0];
        try {
            int type = RawMemory.getInt(event + RdmacmAbi.CmEvent.EVENT);
            int status = RawMemory.getInt(event + RdmacmAbi.CmEvent.STATUS);
            // If the library itself fails on a resolved address or route, it leaves the cause in errno.
            if (status == -1
                    && (type == RdmacmAbi.RDMA_CM_EVENT_ADDR_ERROR || type == RdmacmAbi.RDMA_CM_EVENT_ROUTE_ERROR)) {
                status = -errno;
            }
            long subject = RawMemory.getLong(event + RdmacmAbi.CmEvent.ID);
            boolean isRequest = type == RdmacmAbi.RDMA_CM_EVENT_CONNECT_REQUEST;
            RdmacmId target = Objects.requireNonNull(
                    ids.get(isRequest ? RawMemory.getLong(event + RdmacmAbi.CmEvent.LISTEN_ID) : subject));
            RdmacmId request = isRequest ? adopt(subject, target.local()) : null;
            CmaConnParams params = CmaConnParams.read(event + RdmacmAbi.CmEvent.CONN);
            if (device.isIwarp()) {
                // An error of a QP closes its connection, and must be known before that end is.
                device.takeAsyncEvents();
                params = device.vendor().swapsReadDepths(isRequest) ? params.withDepthsSwapped() : params;
            }
            deliverSoon(target, new CmaEvent(type, status, params, request, describe(type, status)));
        } finally {
            library.rdma_ack_cm_event(event);
        }
    }

    private String describe(int type, int status) {
        String name = library.rdma_event_str(type);
        if (status == 0) {
            return name;
        }
        return name + " (" + (status < 0 ? Libc.get().strerror(-status) : CmaWire.rejectReason(status)) + ")";
    }
}
