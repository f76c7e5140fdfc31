package org.jdapl.internal.proxy.client.memory;

import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreateWindow;
import org.jdapl.internal.proxy.wire.Requests.Free;

/** A memory window in the proxy. */
public final class ProxyWindow implements DeviceWindow {
    private final ProxyRpcClient rpc;
    private final Runnable pollAllCqs;
    private final int id;
    private final int key;
    private volatile boolean closed;
    private CompletableFuture<Void> freed = Futures.done();

    /**
     * Creates a window in a protection domain of the proxy.
     *
     * @param pollAllCqs polls each of the adapter's CQs under its queue lock
     */
    public ProxyWindow(ProxyRpcClient rpc, int pd, Runnable pollAllCqs) {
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
        freed = rpc.submitQuietly(new Free(id));
    }

    @Override
    public CompletableFuture<Void> closed() {
        return freed;
    }
}
