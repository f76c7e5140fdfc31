package org.jdapl.internal.openib;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.CompletionQueue;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.Domain;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.device.IntTable;
import org.jdapl.internal.common.device.QueueLock;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Poller;
import org.jdapl.internal.common.os.RawMemory;
import org.jdapl.internal.common.os.Undo;

/** One open port of an RDMA adapter. */
final class VerbsDevice implements Device {
    final Ibverbs verbs = Verbs.library();
    final long context;
    final FunctionTable functions;
    final VerbsSettings settings;
    final VerbsPort port;
    final Poller poller;
    final Log log;
    final int maxCompletions;
    final int ackDelay;
    final boolean softRoce;

    /** By the address of their {@code ibv_qp}. */
    final Map<Long, VerbsPair> pairs = new ConcurrentHashMap<>();

    /** By their numbers. Changed with the control lock. */
    final IntTable<VerbsSharedQueue> sharedQueues = new IntTable<>();

    final Patrol patrol;

    private final Listener listener;
    private final DeviceAttributes attributes;
    private final Undo resources = new Undo();

    /** Replaced with the control lock. */
    private volatile List<VerbsCompletionQueue> queues = List.of();

    VerbsDevice(String name, int portNumber, DeviceContext owner) {
        listener = owner.listener();
        log = owner.log();
        try (Undo undo = new Undo()) {
            undo.add(resources::close);
            OpenPort open = new OpenPort(name, portNumber, owner.settings());
            resources.add(open::close);
            context = open.context;
            settings = open.settings;
            port = open.port;
            maxCompletions = open.maxCompletions;
            ackDelay = open.ackDelay;
            softRoce = open.softRoce;
            attributes = open.attributes;
            functions = new FunctionTable(context);
            poller = new Poller("verbs-events");
            resources.add(poller::close);
            patrol = new Patrol(poller, this::queues);
            int events = RawMemory.getInt(context + Abi.Context.ASYNC_FD);
            Descriptor.makeNonBlocking(events);
            poller.add(events, this::takeAsyncEvents);
            undo.commit();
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
    public Domain createDomain() {
        return new VerbsDomain(this);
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

    List<VerbsCompletionQueue> queues() {
        return queues;
    }

    void remove(VerbsCompletionQueue queue) {
        queues = queues().stream().filter(other -> other != queue).toList();
    }

    /** Reports a failure to free something. There is nothing else to do about it, and the rest must still be freed. */
    void freed(int result, String what) {
        if (result != 0) {
            log.warn(Verbs.failure(result, "free " + what).getMessage() + " on " + port);
        }
    }

    void fail(EventType type, String trouble) {
        listener.failed(type, port + ": " + trouble);
    }

    private void takeAsyncEvents() {
        ByteBuffer event = Verbs.struct(Abi.AsyncEvent.SIZE);
        while (verbs.ibv_get_async_event(context, event.array()) == 0) {
            int type = event.getInt(Abi.AsyncEvent.EVENT_TYPE);
            // Until the event is acknowledged its queue pair cannot be destroyed, so the address is still its own.
            VerbsPair pair = pairs.get(event.getLong(Abi.AsyncEvent.ELEMENT));
            boolean ourPort = event.getInt(Abi.AsyncEvent.ELEMENT) == port.number;
            verbs.ibv_ack_async_event(event.array());
            String what = verbs.ibv_event_type_str(type);
            switch (type) {
                case Abi.IBV_EVENT_QP_FATAL, Abi.IBV_EVENT_QP_REQ_ERR, Abi.IBV_EVENT_QP_ACCESS_ERR -> {
                    if (pair != null) {
                        pair.suspect("the device reports: " + what);
                    }
                }
                case Abi.IBV_EVENT_QP_LAST_WQE_REACHED -> {
                    if (pair != null) {
                        pair.lastReceiveReached();
                    }
                }

                case Abi.IBV_EVENT_CQ_ERR -> fail(EventType.DISPATCHER_OVERFLOW, what);
                case Abi.IBV_EVENT_DEVICE_FATAL -> fail(EventType.ADAPTER_CATASTROPHIC, what);
                case Abi.IBV_EVENT_PORT_ERR -> {
                    if (ourPort) {
                        fail(EventType.ADAPTER_CATASTROPHIC, "the link is down");
                    }
                }
                case Abi.IBV_EVENT_PORT_ACTIVE, Abi.IBV_EVENT_LID_CHANGE, Abi.IBV_EVENT_GID_CHANGE -> port.changed();
                default -> {} // The others need no action.
            }
        }
        if (Verbs.isGone(Errno.last())) {
            poller.remove(RawMemory.getInt(context + Abi.Context.ASYNC_FD));
        }
    }
}
