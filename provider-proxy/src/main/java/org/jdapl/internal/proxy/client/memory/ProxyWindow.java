package org.jdapl.internal.proxy.client.memory;

import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreateWindow;
import org.jdapl.internal.proxy.wire.Requests.Free;

/** A memory window in the proxy. */
public final class ProxyWindow implements DeviceWindow {
    private final ProxyRpc rpc;
    private final Runnable pollAllCqs;
    private final int id;
    private final int key;
    private volatile boolean closed;

    /**
     * Creates a window in a protection domain of the proxy.
     *
     * @param pollAllCqs polls each of the adapter's CQs under its queue lock
     */
    public ProxyWindow(ProxyRpc rpc, int pd, Runnable pollAllCqs) {
        this.rpc = rpc;
        this.pollAllCqs = pollAllCqs;
        Created created = rpc.call(new CreateWindow(pd), Created.class);
        id = created.id();
        key = created.number();
    }

    public int id() {
        return id;
    }

    @Override
    public int key() {
        return key;
    }

    public boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        closed = true;
        // Once each queue lock has been taken, every post that names this window is in its slot. The proxy takes posts
        // before it frees anything.
        pollAllCqs.run();
        rpc.callQuietly(new Free(id));
    }
}
