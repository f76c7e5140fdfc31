package org.jdapl.internal.openib.cma;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.ffi.LibRdmacm;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.jdapl.internal.openib.ffi.RdmacmLibrary;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.queue.VerbsDeviceContext;

/**
 * An {@code rdma_event_channel}, which the device's event loop reads. An event is read and acknowledged in one step,
 * under the monitor that a destroy also takes. So {@code rdma_destroy_id} never waits for an acknowledgement, and the
 * address in an event is that of a live id, even though malloc reuses addresses.
 */
final class RdmacmChannel implements CmaChannel {
    private static final int MAX_PRIVATE_DATA = 255;

    /**
     * The retry counts that C DAPL asks its peer to use. A jdapl peer takes the counts from its own settings instead.
     */
    private static final byte RETRIES = 7;

    private final LibRdmacm library = RdmacmLibrary.get();
    private final VerbsDeviceContext device;
    private final IaAddress local;
    private final CmaSettings settings;
    private final Scheduler scheduler;
    private final long channel;
    private final int fd;

    private final ByteBuffer outgoingData = ByteBuffer.allocateDirect(MAX_PRIVATE_DATA);

    @GuardedBy("this")
    private final Map<Long, RdmacmId> ids = new HashMap<>();

    @GuardedBy("this")
    private boolean closed;

    RdmacmChannel(VerbsDeviceContext device, IaAddress local, CmaSettings settings, Scheduler scheduler) {
        this.device = device;
        this.local = local;
        this.settings = settings;
        this.scheduler = scheduler;
        channel = RdmacmLibrary.createChannel();
        fd = RawMemory.getInt(channel + RdmacmAbi.Channel.FD);
        try (Rollback rollback = new Rollback()) {
            rollback.add(this::close);
            FileDescriptor.makeNonBlocking(fd);
            device.eventLoop().add(fd, this::takeEvent);
            rollback.commit();
        }
    }

    @Override
    public synchronized CmaId createId() {
        assert scheduler.holdsControlLock();
        return adopt(RdmacmLibrary.createId(channel));
    }

    @Override
    public synchronized void close() {
        assert scheduler.holdsControlLock();
        closed = true;
        device.eventLoop().remove(fd);
        List.copyOf(ids.values()).forEach(this::destroy);
        library.rdma_destroy_event_channel(channel);
    }

    synchronized void destroy(RdmacmId id) {
        assert scheduler.holdsControlLock();
        if (ids.remove(id.address(), id)) {
            device.warnIfNotFreed(library.rdma_destroy_id(id.address()) == 0 ? 0 : Errno.last(), "an rdma_cm id");
        }
    }

    /** Returns a {@code struct rdma_conn_param}, which is valid until the next call. */
    byte[] parameters(CmaConnParams params) {
        assert scheduler.holdsControlLock();
        outgoingData.put(0, params.privateData());
        return VerbsLibrary.struct(RdmacmAbi.ConnParam.SIZE)
                .putLong(RdmacmAbi.ConnParam.PRIVATE_DATA, RawMemory.addressOf(outgoingData))
                .put(RdmacmAbi.ConnParam.PRIVATE_DATA_LEN, (byte) params.privateData().length)
                .put(RdmacmAbi.ConnParam.RESPONDER_RESOURCES, (byte) params.readsIn())
                .put(RdmacmAbi.ConnParam.INITIATOR_DEPTH, (byte) params.readsOut())
                .put(RdmacmAbi.ConnParam.FLOW_CONTROL, (byte) 1)
                .put(RdmacmAbi.ConnParam.RETRY_COUNT, RETRIES)
                .put(RdmacmAbi.ConnParam.RNR_RETRY_COUNT, RETRIES)
                .putInt(RdmacmAbi.ConnParam.QP_NUM, params.queuePair())
                .array();
    }

    private static CmaConnParams readParameters(long at) {
        long source = RawMemory.getLong(at + RdmacmAbi.ConnParam.PRIVATE_DATA);
        byte[] data = new byte[source == 0 ? 0 : unsignedByte(at + RdmacmAbi.ConnParam.PRIVATE_DATA_LEN)];
        if (data.length > 0) {
            RawMemory.copy(source, data, 0, data.length);
        }
        return new CmaConnParams(
                RawMemory.getInt(at + RdmacmAbi.ConnParam.QP_NUM),
                unsignedByte(at + RdmacmAbi.ConnParam.RESPONDER_RESOURCES),
                unsignedByte(at + RdmacmAbi.ConnParam.INITIATOR_DEPTH),
                data);
    }

    private static int unsignedByte(long address) {
        return Byte.toUnsignedInt(RawMemory.getByte(address));
    }

    @GuardedBy("this")
    private RdmacmId adopt(long address) {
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
        long event = taken[0];
        try {
            int type = RawMemory.getInt(event + RdmacmAbi.CmEvent.EVENT);
            int status = RawMemory.getInt(event + RdmacmAbi.CmEvent.STATUS);
            long subject = RawMemory.getLong(event + RdmacmAbi.CmEvent.ID);
            RdmacmId request = type == RdmacmAbi.RDMA_CM_EVENT_CONNECT_REQUEST ? adopt(subject) : null;
            RdmacmId target = Objects.requireNonNull(
                    ids.get(request == null ? subject : RawMemory.getLong(event + RdmacmAbi.CmEvent.LISTEN_ID)));
            CmaEvent copy = new CmaEvent(
                    type, status, readParameters(event + RdmacmAbi.CmEvent.CONN), request, describe(type, status));
            scheduler.execute(() -> target.deliver(copy));
        } finally {
            library.rdma_ack_cm_event(event);
        }
    }

    private String describe(int type, int status) {
        String name = library.rdma_event_str(type);
        if (status == 0) {
            return name;
        }
        return name + " (" + (status < 0 ? Libc.get().strerror(-status) : "reason " + status) + ")";
    }
}
