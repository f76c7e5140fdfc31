package org.jdapl.internal.proxy.server.resource;

import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreateRegion;

/** The proxy's mapping of a client's memory, registered with the device. */
final class ClientRegion extends ClientResource {
    final ClientProtectionDomain pd;
    final Registration registration;
    final boolean locallyWritable;

    private final ClientContext context;
    private final Rollback resources = new Rollback();

    ClientRegion(
            ClientContext context, int id, ClientProtectionDomain pd, CreateRegion request, FileDescriptor descriptor) {
        super(Kind.REGION, id);
        this.context = context;
        this.pd = pd;
        locallyWritable = request.privileges().contains(Privilege.LOCAL_WRITE);
        DeviceAttributes device = context.device().attributes();
        RequestChecks.requireRange(
                "the length of a region", request.length(), 1, device.objects().regionLength());
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            long page = Mapping.pageSize();
            resources.add(context.table()
                    .chargePinned((Math.min(request.length(), Long.MAX_VALUE - page) + page - 1) & -page));
            RegionFile file = RegionFile.of(descriptor, request.length());
            // The range is not unmapped, since a device's library may still copy into it for unfinished work.
            resources.add(file.mapping()::replaceWithAnonymousPages);
            registration = RequestChecks.inProxy(() -> pd.devicePd().adopt(file, request.privileges()));
            resources.add(() -> registration.close(file));
            pd.addMember(this);
            rollback.commit();
        }
    }

    @Override
    Created describe() {
        return new Created(id, registration.remoteKey(), registration.address());
    }

    boolean covers(long offset, long size) {
        return offset >= 0 && size > 0 && offset <= registration.length() - size;
    }

    @Override
    void destroy() {
        assert context.holdsControlLock();
        pd.forEachWindow(window -> window.freeIfBoundTo(this));
        pd.removeMember(this);
        resources.close();
    }
}
