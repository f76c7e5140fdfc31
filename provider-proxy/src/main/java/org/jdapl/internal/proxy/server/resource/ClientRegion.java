package org.jdapl.internal.proxy.server.resource;

import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Envelope;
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
            RegionFile file = RequestChecks.inProxy(() -> RegionFile.of(descriptor, request.length()));
            // The range is not unmapped, since a device's library may still copy into it for unfinished work.
            resources.add(file.mapping()::replaceWithAnonymousPages);
            registration = RequestChecks.inProxy(() -> pd.devicePd().adopt(file, request.privileges()));
            resources.add(() -> registration.close(file));

            rollback.commit();
        }
    }

    @Override
    Envelope describe() {
        return new Envelope(new Created(id, registration.remoteKey(), registration.address()), null);
    }

    boolean covers(long offset, long size) {
        return offset >= 0 && size > 0 && offset <= registration.length() - size;
    }

    @Override
    CompletableFuture<Void> release() {
        assert context.holdsControlLock();
        return pd.releaseWindows(window -> window.isBoundTo(this));
    }

    @Override
    void free() {
        resources.close();
    }
}
