package org.jdapl.internal.proxy.server.resource;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;

/** A client's protection domain. */
final class ClientProtectionDomain extends ClientResource {
    private final ClientContext context;
    private final ProtectionDomain devicePd;
    private final Registration closedRegion;

    /** The windows, by the index in their keys. */
    private final ConcurrentIntMap<ClientWindow> windows = new ConcurrentIntMap<>();

    /** The objects that have been created in this domain. */
    private final Set<ClientResource> members = new HashSet<>();

    private final Rollback resources = new Rollback();

    ClientProtectionDomain(ClientContext context, int id) {
        super(Kind.PD, id);
        this.context = context;
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            // The page stays mapped, so that no later region can have both the address and the key of the closed one.
            Mapping page = Mapping.anonymous(Mapping.pageSize());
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

    void addMember(ClientResource member) {
        assert context.holdsControlLock();
        members.add(member);
    }

    void removeMember(ClientResource member) {
        assert context.holdsControlLock();
        members.remove(member);
    }

    void addWindow(int key, ClientWindow window) {
        addMember(window);
        windows.put(DeviceWindow.indexOf(key), window);
    }

    void removeWindow(int key, ClientWindow window) {
        removeMember(window);
        windows.remove(DeviceWindow.indexOf(key));
    }

    void forEachWindow(Consumer<ClientWindow> action) {
        windows.values().forEach(action);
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
        if (members.stream().anyMatch(member -> member.kind != Kind.ADDRESS_HANDLE)) {
            throw RequestChecks.invalid("the protection domain is in use");
        }
    }

    @Override
    void destroy() {
        assert context.holdsControlLock();
        List.copyOf(members).forEach(context.table()::free);
        resources.close();
    }
}
