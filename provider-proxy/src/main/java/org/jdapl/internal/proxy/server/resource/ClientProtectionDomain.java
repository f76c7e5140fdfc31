package org.jdapl.internal.proxy.server.resource;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;

/** A client's protection domain. */
final class ClientProtectionDomain extends ClientResource {
    final ClientAdapter adapter;
    final ProtectionDomain domain;

    /** Stands for memory that a post names but the zone lacks. The device then fails that post in its turn. */
    final Registration closedMemory;

    /** By the index in their keys. */
    final ConcurrentIntMap<ClientWindow> windows = new ConcurrentIntMap<>();

    /** What has been made in it. Guarded by the control lock. */
    final Set<ClientResource> members = new HashSet<>();

    private final Rollback resources = new Rollback();

    ClientProtectionDomain(int id, ClientAdapter adapter) {
        super(Kind.ZONE, id);
        this.adapter = adapter;
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            // The page stays, so that no later region has its address as well as its key.
            Mapping page = Mapping.anonymous(Mapping.pageSize());
            resources.add(page::unmap);
            domain = RequestChecks.inProxy(adapter.ports.device()::createProtectionDomain);
            resources.add(domain::close);
            closedMemory = RequestChecks.inProxy(
                    () -> domain.register(page.address(), Mapping.pageSize(), Set.of(Privilege.LOCAL_WRITE)));
            closedMemory.close(page);
            rollback.commit();
        }
    }

    /** Its routes go with it, since the client leaves those that are still being sought. */
    @Override
    void requireUnused() {
        if (members.stream().anyMatch(member -> member.kind != Kind.ROUTE)) {
            throw RequestChecks.invalid("the zone is in use");
        }
    }

    @Override
    void release() {
        List.copyOf(members).forEach(adapter.ledger::free);
        resources.close();
    }
}
