package org.jdapl.internal.proxy.server;

import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.Registration;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Mapping;
import org.jdapl.internal.common.os.Undo;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreateRegion;

/** The proxy's mapping of a client's memory, registered with the device. */
final class ServedRegion extends Served {
    final ServedZone zone;
    final Registration registration;
    final boolean takesLocalWrites;

    private final Undo resources = new Undo();

    ServedRegion(int id, ServedZone zone, CreateRegion request, Descriptor descriptor) {
        super(Kind.REGION, id);
        this.zone = zone;
        takesLocalWrites = request.privileges().contains(Privilege.LOCAL_WRITE);
        Refusals.requireRange(
                "the length of a region",
                request.length(),
                1,
                zone.adapter.ports.device().attributes().objects().regionLength());
        try (Undo undo = new Undo()) {
            undo.add(resources::close);
            long page = Mapping.pageSize();
            resources.add(zone.adapter.ledger.chargePinned(
                    (Math.min(request.length(), Long.MAX_VALUE - page) + page - 1) & -page));
            RegionFile file = RegionFile.of(descriptor, request.length());
            // Not unmapped, since a device's library may yet copy into it for unfinished work.
            resources.add(file.mapping()::retire);
            registration = Refusals.inProxy(() -> zone.domain.adopt(file, request.privileges()));
            resources.add(() -> registration.close(file));
            zone.members.add(this);
            undo.commit();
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
