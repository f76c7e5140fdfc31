package org.jdapl.internal.proxy.client.memory;

import java.util.Set;
import java.util.function.LongFunction;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.NumaPolicy;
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
 * Creates the regions of one protection domain. That takes three steps: a registration in this process (in MSS mode
 * only), a memory file that can be shared, and the proxy's registration of that file. Allocated memory is itself such a
 * file, so for it the file comes first.
 *
 * @param local in MSS mode, the protection domain in this process
 * @param files creates a memory file of a given length
 * @param pollAllCqs polls each of the adapter's CQs under its queue lock
 */
public record RegionFactory(
        ProxyRpc rpc,
        int pd,
        @Nullable ProtectionDomain local,
        LongFunction<RegionFile> files,
        Runnable pollAllCqs,
        Log log) {
    public ProtectionDomain.Allocation allocate(long length, Set<Privilege> privileges, NumaPolicy placement) {
        RegionFile file = files.apply(length);
        try (FileDescriptor unused = file.descriptor();
                Rollback rollback = new Rollback()) {
            rollback.add(file.mapping()::unmap);
            // The policy belongs to the file, so it also holds for the pages that the proxy touches first.
            file.mapping().place(placement);
            Registration own = local == null ? null : undoable(local.adopt(file, privileges), file, rollback);
            // In MSS mode peers access the memory through this process, so the proxy needs no remote privileges.
            Created created = registerInProxy(file, own == null ? privileges : withoutRemote(privileges), rollback);
            file.seal(privileges);
            Registration registration = own == null ? new ProxyOnlyRegistration(file.data(), length, created) : own;
            registration.setProxyRegistration(new ProxyRegion(rpc, pollAllCqs, log, created.id(), null, 0));
            rollback.commit();
            return new ProtectionDomain.Allocation(file.mapping(), registration);
        }
    }

    /**
     * Registers memory that cannot be shared. Its bounce buffer has one half for outbound bytes and, if the memory is
     * writable, another for inbound bytes.
     */
    public Registration registerWithBounceBuffer(long address, long length, Set<Privilege> privileges) {
        if (!withoutRemote(privileges).equals(privileges)) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "through a proxy, only memory from ProtectionZone.allocate can have remote privileges, but "
                            + privileges
                            + " was requested; use allocate, or register this memory with LOCAL_WRITE at most");
        }
        try (Rollback rollback = new Rollback()) {
            Registration own =
                    local == null ? null : undoable(local.register(address, length, privileges), this, rollback);
            RegionFile buffer = files.apply(privileges.isEmpty() ? length : 2 * length);
            rollback.add(buffer.mapping()::unmap);
            try (FileDescriptor unused = buffer.descriptor()) {
                Created created = registerInProxy(buffer, privileges, rollback);
                Registration registration = own == null ? new ProxyOnlyRegistration(address, length, created) : own;
                registration.setProxyRegistration(new ProxyRegion(rpc, pollAllCqs, log, created.id(), buffer, length));
                rollback.commit();
                return registration;
            }
        }
    }

    private Created registerInProxy(RegionFile file, Set<Privilege> privileges, Rollback rollback) {
        try (Envelope reply = rpc.exchange(new CreateRegion(pd, file.length(), privileges), file.descriptor())) {
            Created created = (Created) reply.message();
            rollback.add(() -> rpc.callQuietly(new Free(created.id())));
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

    /** Memory that no device in this process has registered. */
    private static final class ProxyOnlyRegistration extends Registration {
        private final Created created;

        ProxyOnlyRegistration(long address, long length, Created created) {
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
