package org.jdapl.internal.proxy.server.resource;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;

/** A client's protection domain. */
final class ClientProtectionDomain extends ClientResource {
    private final ClientContext context;
    private final ProtectionDomain devicePd;
    private final Registration closedRegion;

    /** The windows that the device has yet to close, by the index in their keys. The monitor guards changes. */
    private final ConcurrentIntMap<ClientWindow> windows = new ConcurrentIntMap<>();

    private final Set<ClientAddressHandle> addressHandles = new HashSet<>();

    private final Rollback resources = new Rollback();

    ClientProtectionDomain(ClientContext context, int id) {
        super(Kind.PD, id);
        this.context = context;
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            // The page stays mapped, so that no later region can have both the address and the key of the closed one.
            Mapping page = RequestChecks.inProxy(() -> Mapping.anonymous(Mapping.pageSize()));
            resources.add(page::unmap);
            devicePd = RequestChecks.inProxy(context.device()::createProtectionDomain);
            resources.add(devicePd::close);
            closedRegion = RequestChecks.inProxy(
                    () -> devicePd.register(page.address(), Mapping.pageSize(), Set.of(Privilege.LOCAL_WRITE)));
            closedRegion.close(page);
            rollback.commit();
        }
    }

    ProtectionDomain devicePd() {
        return devicePd;
    }

    /**
     * Returns a closed registration to use for a region that no longer exists. The device then fails that post in
     * order.
     */
    Registration closedRegion() {
        return closedRegion;
    }

    void addAddressHandle(ClientAddressHandle handle) {
        assert context.holdsControlLock();
        addressHandles.add(handle);
    }

    void removeAddressHandle(ClientAddressHandle handle) {
        assert context.holdsControlLock();
        addressHandles.remove(handle);
    }

    synchronized void addWindow(int key, ClientWindow window) {
        windows.put(DeviceWindow.indexOf(key), window);
    }

    /** The device may already have given the index to a new window. */
    synchronized void removeWindow(int key, ClientWindow window) {
        if (windows.get(DeviceWindow.indexOf(key)) == window) {
            windows.remove(DeviceWindow.indexOf(key));
        }
    }

    /**
     * Releases the windows that meet a condition, which is tested under the queue lock. The future completes when the
     * device has closed them.
     */
    CompletableFuture<Void> releaseWindows(Predicate<ClientWindow> condition) {
        assert context.holdsControlLock();
        List<ClientWindow> found = new ArrayList<>(windows.values());
        context.lock().run(() -> found.removeIf(condition.negate()));
        return CompletableFuture.allOf(
                found.stream().map(context.table()::release).toArray(CompletableFuture<?>[]::new));
    }

    /** Records that a peer's send with invalidate has revoked a key. */
    void keyInvalidated(int key) {
        ClientWindow window = windows.get(DeviceWindow.indexOf(key));
        if (window != null) {
            window.keyInvalidated(key);
        }
    }

    /**
     * Address handles do not count. They go with the domain, since the client never frees those that are unresolved.
     */
    @Override
    void requireUnused() {
        assert context.holdsControlLock();
        if (children > addressHandles.size()) {
            throw RequestChecks.invalid("the protection domain is in use");
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Each handle holds a reference to this domain until it is freed.
    CompletableFuture<Void> release() {
        assert context.holdsControlLock();
        List.copyOf(addressHandles).forEach(context.table()::release);
        return Futures.done();
    }

    @Override
    void free() {
        resources.close();
    }
}
