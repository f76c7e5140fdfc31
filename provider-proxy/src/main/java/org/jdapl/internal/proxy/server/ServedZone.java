package org.jdapl.internal.proxy.server;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.device.Domain;
import org.jdapl.internal.common.device.IntTable;
import org.jdapl.internal.common.device.Registration;
import org.jdapl.internal.common.os.Mapping;
import org.jdapl.internal.common.os.Undo;

/** A client's protection domain. */
final class ServedZone extends Served {
    final ServedAdapter adapter;
    final Domain domain;

    /** Stands for memory that a post names but the zone lacks. The device then fails that post in its turn. */
    final Registration closedMemory;

    /** By the index in their keys. */
    final IntTable<ServedWindow> windows = new IntTable<>();

    /** What has been made in it. Guarded by the control lock. */
    final Set<Served> members = new HashSet<>();

    private final Undo resources = new Undo();

    ServedZone(int id, ServedAdapter adapter) {
        super(Kind.ZONE, id);
        this.adapter = adapter;
        try (Undo undo = new Undo()) {
            undo.add(resources::close);
            // The page stays, so that no later region has its address as well as its key.
            Mapping page = Mapping.anonymous(Mapping.pageSize());
            resources.add(page::unmap);
            domain = Refusals.inProxy(adapter.ports.device()::createDomain);
            resources.add(domain::close);
            closedMemory = Refusals.inProxy(
                    () -> domain.register(page.address(), Mapping.pageSize(), Set.of(Privilege.LOCAL_WRITE)));
            closedMemory.close(page);
            undo.commit();
        }
    }

    /** Its routes go with it, since the client leaves those that are still being sought. */
    @Override
    void requireUnused() {
        if (members.stream().anyMatch(member -> member.kind != Kind.ROUTE)) {
            throw Refusals.invalid("the zone is in use");
        }
    }

    @Override
    void release() {
        List.copyOf(members).forEach(adapter.ledger::free);
        resources.close();
    }
}
