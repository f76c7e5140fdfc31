package org.jdapl.internal.openib.queue;

import java.nio.ByteBuffer;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.port.VerbsPort;
import org.jspecify.annotations.Nullable;

/** Reads a device's asynchronous events on its event loop, and passes each to the QP, port or adapter concerned. */
public final class AsyncEventHandler {
    private final LibIbverbs verbs = VerbsLibrary.get();
    private final VerbsDeviceContext device;
    private final QueueRegistry queues;
    private final VerbsPort port;
    private final int fd;

    public AsyncEventHandler(VerbsDeviceContext device) {
        this.device = device;
        queues = device.queues();
        port = device.port();
        fd = RawMemory.getInt(device.ibvContext() + VerbsAbi.Context.ASYNC_FD);
    }

    /** Starts to handle events, until the event loop is closed. */
    public void start() {
        FileDescriptor.makeNonBlocking(fd);
        device.eventLoop().add(fd, this::takeEvents);
    }

    void takeEvents() {
        ByteBuffer event = VerbsLibrary.struct(VerbsAbi.AsyncEvent.SIZE);
        while (verbs.ibv_get_async_event(device.ibvContext(), event.array()) == 0) {
            int type = event.getInt(VerbsAbi.AsyncEvent.EVENT_TYPE);
            // A QP cannot be destroyed until its event is acknowledged, so no other QP can have this address yet.
            VerbsQueuePair queuePair = queues.queuePairAt(event.getLong(VerbsAbi.AsyncEvent.ELEMENT));
            boolean ourPort = event.getInt(VerbsAbi.AsyncEvent.ELEMENT) == port.number();
            verbs.ibv_ack_async_event(event.array());
            handle(type, queuePair, ourPort);
        }
        if (VerbsLibrary.isDeviceRemoved(Errno.last())) {
            device.eventLoop().remove(fd);
            device.die("the device has been removed");
        }
    }

    private void handle(int type, @Nullable VerbsQueuePair queuePair, boolean ourPort) {
        String description = verbs.ibv_event_type_str(type);
        switch (type) {
            case VerbsAbi.IBV_EVENT_QP_FATAL, VerbsAbi.IBV_EVENT_QP_REQ_ERR, VerbsAbi.IBV_EVENT_QP_ACCESS_ERR -> {
                if (queuePair != null) {
                    queuePair.reportCause(meaningOf(type) + " (" + description + ")");
                }
            }
            case VerbsAbi.IBV_EVENT_QP_LAST_WQE_REACHED -> {
                if (queuePair != null) {
                    queuePair.onLastWqeReached();
                }
            }
            case VerbsAbi.IBV_EVENT_CQ_ERR -> device.reportFailure(EventType.DISPATCHER_OVERFLOW, description);
            case VerbsAbi.IBV_EVENT_DEVICE_FATAL ->
                device.die("the device has failed or been removed (" + description + ")");
            case VerbsAbi.IBV_EVENT_PORT_ERR -> {
                if (ourPort) {
                    port.setLinkDown(true);
                    device.reportFailure(EventType.ADAPTER_CATASTROPHIC, "the link is down");
                }
            }
            case VerbsAbi.IBV_EVENT_PORT_ACTIVE -> {
                if (ourPort) {
                    port.setLinkDown(false);
                    port.invalidateAddresses();
                    followPartition();
                }
            }
            case VerbsAbi.IBV_EVENT_PKEY_CHANGE -> followPartition();
            case VerbsAbi.IBV_EVENT_LID_CHANGE, VerbsAbi.IBV_EVENT_GID_CHANGE -> port.invalidateAddresses();
            default -> {} // The other events need no action.
        }
    }

    private void followPartition() {
        if (port.findPartitionAgain()) {
            queues.queuePairs().forEach(VerbsQueuePair::onPartitionMoved);
        }
    }

    private static String meaningOf(int queuePairError) {
        return switch (queuePairError) {
            case VerbsAbi.IBV_EVENT_QP_ACCESS_ERR -> "the peer tried an RDMA access that its remote key does not allow";
            case VerbsAbi.IBV_EVENT_QP_REQ_ERR -> "the device refused a request of the peer as invalid";
            default -> "the queue pair has failed in the device";
        };
    }
}
