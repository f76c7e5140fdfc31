package org.jdapl.internal.proxy.client.memory;

import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.proxy.client.ProxyDevice;
import org.jdapl.internal.proxy.wire.Requests.Free;

/** A window in the proxy. */
public final class ProxyWindow implements DeviceWindow {
    public final int id;

    private final ProxyDevice device;
    private final int key;
    private volatile boolean closed;

    public ProxyWindow(ProxyDevice device, int id, int key) {
        this.device = device;
        this.id = id;
        this.key = key;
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
        // A post that names it is then in its slot, and the proxy takes posts before it frees anything.
        device.progress.catchUpAll();
        device.link.tell(new Free(id));
    }
}
