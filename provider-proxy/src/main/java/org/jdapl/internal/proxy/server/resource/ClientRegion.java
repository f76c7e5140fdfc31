package org.jdapl.internal.proxy.server.resource;

import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreateRegion;

/** The proxy's mapping of a client's memory, registered with the device. */
final class ClientRegion extends ClientResource {
    final ClientProtectionDomain zone;
    final Registration registration;
    final boolean takesLocalWrites;

    private final Rollback resources = new Rollback();

    ClientRegion(int id, ClientProtectionDomain zone, CreateRegion request, FileDescriptor descriptor) {
        super(Kind.REGION, id);
        this.zone = zone;
        takesLocalWrites = request.privileges().contains(Privilege.LOCAL_WRITE);
        RequestChecks.requireRange(
                "the length of a region",
                request.length(),
                1,
                zone.adapter.ports.device().attributes().objects().regionLength());
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            long page = Mapping.pageSize();
            resources.add(zone.adapter.ledger.chargePinned(
                    (Math.min(request.length(), Long.MAX_VALUE - page) + page - 1) & -page));
            RegionFile file = RegionFile.of(descriptor, request.length());
            // Not unmapped, since a device's library may yet copy into it for unfinished work.
            resources.add(file.mapping()::replaceWithAnonymousPages);
            registration = RequestChecks.inProxy(() -> zone.domain.adopt(file, request.privileges()));
            resources.add(() -> registration.close(file));
            zone.members.add(this);
            rollback.commit();
        }
    }

    Created describe() {
        return new Created(id, registration.remoteKey(), registration.address());
    }

    boolean covers(long offset, long size) {
        return offset >= 0 && size > 0 && offset <= registration.length() - size;
    }

    @Override
    void release() {
        zone.windows.values().forEach(window -> window.closeIfOn(this));
        zone.members.remove(this);
        resources.close();
    }
}
