package org.jdapl.internal.openib;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.port.VerbsContext;
import org.jdapl.internal.openib.port.VerbsPort;
import org.jdapl.internal.openib.port.VerbsSettings;
import org.jdapl.internal.openib.queue.CqPollTimer;
import org.jdapl.internal.openib.queue.VerbsCompletionQueue;
import org.jdapl.internal.openib.queue.VerbsQueuePair;
import org.jdapl.internal.openib.queue.VerbsSrq;

/** One open port of an RDMA adapter. */
public final class VerbsDevice implements Device {
    public final LibIbverbs verbs = VerbsLibrary.library();
    public final long context;
    public final ContextOps functions;
    public final VerbsSettings settings;
    public final VerbsPort port;
    public final EpollLoop poller;
    public final Log log;
    public final int maxCompletions;
    public final int ackDelay;
    public final boolean softRoce;

    /** By the address of their {@code ibv_qp}. */
    public final Map<Long, VerbsQueuePair> pairs = new ConcurrentHashMap<>();

    /** By their numbers. Changed with the control lock. */
    public final ConcurrentIntMap<VerbsSrq> sharedQueues = new ConcurrentIntMap<>();

    public final CqPollTimer patrol;

    private final Listener listener;
    private final DeviceAttributes attributes;
    private final Rollback resources = new Rollback();

    /** Replaced with the control lock. */
    private volatile List<VerbsCompletionQueue> queues = List.of();

    VerbsDevice(String name, int portNumber, DeviceContext owner) {
        listener = owner.listener();
        log = owner.log();
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            VerbsContext open = new VerbsContext(name, portNumber, owner.settings());
            resources.add(open::close);
            context = open.context;
            settings = open.settings;
            port = open.port;
            maxCompletions = open.maxCompletions;
            ackDelay = open.ackDelay;
            softRoce = open.softRoce;
            attributes = open.attributes;
            functions = new ContextOps(context);
            poller = new EpollLoop("verbs-events");
            resources.add(poller::close);
            patrol = new CqPollTimer(poller, this::queues);
            int events = RawMemory.getInt(context + VerbsAbi.Context.ASYNC_FD);
            FileDescriptor.makeNonBlocking(events);
            poller.add(events, this::takeAsyncEvents);
            rollback.commit();
        }
    }

    @Override
    public DeviceAttributes attributes() {
        return attributes;
    }

    @Override
    public FabricAddress address() {
        return port.address();
    }

    @Override
    public FabricAddress address(InetAddress local) {
        return port.address(local);
    }

    @Override
    public FabricAddress firstAddress() {
        return port.firstAddress();
    }

    @Override
    public ProtectionDomain createProtectionDomain() {
        return new VerbsProtectionDomain(this);
    }

    @Override
    public CompletionQueue createCompletionQueue(QueueLock lock) {
        VerbsCompletionQueue queue = new VerbsCompletionQueue(this, lock);
        queues = Stream.concat(queues().stream(), Stream.of(queue)).toList();
        return queue;
    }

    @Override
    public void close() {
        resources.close();
    }

    public List<VerbsCompletionQueue> queues() {
        return queues;
    }

    public void remove(VerbsCompletionQueue queue) {
        queues = queues().stream().filter(other -> other != queue).toList();
    }

    /** Reports a failure to free something. There is nothing else to do about it, and the rest must still be freed. */
    public void freed(int result, String what) {
        if (result != 0) {
            log.warn(VerbsLibrary.failure(result, "free " + what).getMessage() + " on " + port);
        }
    }

    public void fail(EventType type, String trouble) {
        listener.failed(type, port + ": " + trouble);
    }

    private void takeAsyncEvents() {
        ByteBuffer event = VerbsLibrary.struct(VerbsAbi.AsyncEvent.SIZE);
        while (verbs.ibv_get_async_event(context, event.array()) == 0) {
            int type = event.getInt(VerbsAbi.AsyncEvent.EVENT_TYPE);
            // Until the event is acknowledged its queue pair cannot be destroyed, so the address is still its own.
            VerbsQueuePair pair = pairs.get(event.getLong(VerbsAbi.AsyncEvent.ELEMENT));
            boolean ourPort = event.getInt(VerbsAbi.AsyncEvent.ELEMENT) == port.number;
            verbs.ibv_ack_async_event(event.array());
            String what = verbs.ibv_event_type_str(type);
            switch (type) {
                case VerbsAbi.IBV_EVENT_QP_FATAL, VerbsAbi.IBV_EVENT_QP_REQ_ERR, VerbsAbi.IBV_EVENT_QP_ACCESS_ERR -> {
                    if (pair != null) {
                        pair.suspect("the device reports: " + what);
                    }
                }
                case VerbsAbi.IBV_EVENT_QP_LAST_WQE_REACHED -> {
                    if (pair != null) {
                        pair.lastReceiveReached();
                    }
                }

                case VerbsAbi.IBV_EVENT_CQ_ERR -> fail(EventType.DISPATCHER_OVERFLOW, what);
                case VerbsAbi.IBV_EVENT_DEVICE_FATAL -> fail(EventType.ADAPTER_CATASTROPHIC, what);
                case VerbsAbi.IBV_EVENT_PORT_ERR -> {
                    if (ourPort) {
                        fail(EventType.ADAPTER_CATASTROPHIC, "the link is down");
                    }
                }
                case VerbsAbi.IBV_EVENT_PORT_ACTIVE, VerbsAbi.IBV_EVENT_LID_CHANGE, VerbsAbi.IBV_EVENT_GID_CHANGE ->
                    port.changed();
                default -> {} // The others need no action.
            }
        }
        if (VerbsLibrary.isGone(Errno.last())) {
            poller.remove(RawMemory.getInt(context + VerbsAbi.Context.ASYNC_FD));
        }
    }
}
