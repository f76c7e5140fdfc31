package org.jdapl.internal.proxy.client.memory;

import java.util.Set;
import java.util.function.LongFunction;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreateRegion;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jspecify.annotations.Nullable;

/**
 * Creates and frees the regions of a zone. There are three steps: a registration in this process, with MSS; pages that can
 * be shared; and the proxy's registration of those. Allocated memory is such pages, so there they come first.
 *
 * @param local with MSS, the domain in this process
 * @param catchUp takes the results that have come, with each queue lock in turn
 */
public record RegionFactory(
        ProxyRpc proxy,
        int zone,
        @Nullable ProtectionDomain local,
        LongFunction<RegionFile> pages,
        Runnable catchUp,
        Log log) {
    public ProtectionDomain.Allocation allocate(long length, Set<Privilege> privileges) {
        RegionFile file = pages.apply(length);
        try (FileDescriptor unused = file.descriptor();
                Rollback rollback = new Rollback()) {
            rollback.add(file.mapping()::unmap);
            Registration own = local == null ? null : undoable(local.adopt(file, privileges), file, rollback);
            // With MSS, peers come to this process.
            Created created = register(file, own == null ? privileges : withoutRemote(privileges), rollback);
            file.seal(privileges);
            Registration registration = own == null ? new Bare(file.data(), length, created) : own;
            registration.setProxyRegistration(new ProxyRegion(this, created.id(), null, 0));
            rollback.commit();
            return new ProtectionDomain.Allocation(file.mapping(), registration);
        }
    }

    /** Gives memory that cannot be shared a stage, with one part for what leaves and, if it can be written, one for what comes. */
    public Registration stage(long address, long length, Set<Privilege> privileges) {
        if (!withoutRemote(privileges).equals(privileges)) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "through a proxy, only memory from ProtectionZone.allocate can have remote privileges, but "
                            + privileges
                            + " was asked for; use allocate, or register this memory with LOCAL_WRITE at most");
        }
        try (Rollback rollback = new Rollback()) {
            Registration own =
                    local == null ? null : undoable(local.register(address, length, privileges), this, rollback);
            RegionFile stage = pages.apply(privileges.isEmpty() ? length : 2 * length);
            rollback.add(stage.mapping()::unmap);
            try (FileDescriptor unused = stage.descriptor()) {
                Created created = register(stage, privileges, rollback);
                Registration registration = own == null ? new Bare(address, length, created) : own;
                registration.setProxyRegistration(new ProxyRegion(this, created.id(), stage, length));
                rollback.commit();
                return registration;
            }
        }
    }

    /** Takes a step of freeing, whose failure must not stop the later ones. */
    void attempt(String step, Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            log.warn("could not " + step + ": " + Reasons.describe(e));
        }
    }

    private Created register(RegionFile file, Set<Privilege> privileges, Rollback rollback) {
        try (Envelope reply = proxy.exchange(new CreateRegion(zone, file.length(), privileges), file.descriptor())) {
            Created created = (Created) reply.message();
            rollback.add(() -> proxy.tell(new Free(created.id())));
            return created;
        }
    }

    private static Registration undoable(Registration registration, Object memory, Rollback rollback) {
        rollback.add(() -> registration.close(memory));
        return registration;
    }

    private static Set<Privilege> withoutRemote(Set<Privilege> privileges) {
        return privileges.contains(Privilege.LOCAL_WRITE) ? Set.of(Privilege.LOCAL_WRITE) : Set.of();
    }

    /** Memory that only the proxy has registered. */
    private static final class Bare extends Registration {
        private final Created created;

        Bare(long address, long length, Created created) {
            super(address, length);
            this.created = created;
        }

        @Override
        public int remoteKey() {
            return created.number();
        }

        @Override
        public long remoteAddress() {
            return created.address();
        }

        @Override
        protected void release(Object memory) {}
    }
}
