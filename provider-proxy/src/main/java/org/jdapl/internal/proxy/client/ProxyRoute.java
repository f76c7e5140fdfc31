package org.jdapl.internal.proxy.client;

import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.Route;
import org.jdapl.internal.proxy.wire.Requests.Free;

/** A route in the proxy. */
final class ProxyRoute implements Route {
    final int zone;
    final int id;
    final CompletableFuture<Route> search = new CompletableFuture<>();

    private final Calls proxy;

    ProxyRoute(Calls proxy, int zone, int id) {
        this.proxy = proxy;
        this.zone = zone;
        this.id = id;
    }

    /** With the control lock: ends the search, with an empty text if it has succeeded. */
    void sought(String failure) {
        if (failure.isEmpty()) {
            search.complete(this);
        } else {
            close();
            search.completeExceptionally(new DatException(ReturnType.INVALID_ADDRESS, failure));
        }
    }

    @Override
    public void close() {
        proxy.tell(new Free(id));
    }
}
