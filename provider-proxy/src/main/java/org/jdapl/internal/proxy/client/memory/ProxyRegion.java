package org.jdapl.internal.proxy.client.memory;

import java.util.Objects;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jspecify.annotations.Nullable;

/** A region as the proxy knows it: the memory itself, or its stage. */
public final class ProxyRegion implements Registration.ProxyRegistration {
    public final int id;

    /** Where in the stage the part for arriving bytes starts. A send must not overwrite a message that has yet to be taken. */
    final long inbound;

    private final RegionFactory maker;
    private final @Nullable RegionFile stage;
    private final long stageAddress;
    private volatile boolean closed;

    ProxyRegion(RegionFactory maker, int id, @Nullable RegionFile stage, long inbound) {
        this.maker = maker;
        this.id = id;
        this.stage = stage;
        this.inbound = inbound;
        stageAddress = stage == null ? 0 : stage.data();
    }

    public static ProxyRegion of(Registration registration) {
        return (ProxyRegion) Objects.requireNonNull(registration.proxyRegistration());
    }

    @Override
    public boolean usesBounceBuffer() {
        return stage != null;
    }

    long stageAddress() {
        return stageAddress;
    }

    /** If not, the memory and its stage last until the caller lets go of its queue lock. */
    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        maker.attempt("free a region in the proxy", () -> maker.proxy().tell(new Free(id)));
        RegionFile pages = stage;
        if (pages != null) {
            maker.attempt("take what has arrived in a region's stage", maker.catchUp());
            closed = true;
            maker.attempt("free a region's stage", () -> {
                maker.catchUp().run();
                pages.mapping().unmap();
            });
        }
    }
}
