package org.jdapl.internal.common.core.memory;

import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.device.ProtectionDomain;

/** The parts of a protection zone that its regions, queues and endpoints use. Each zone has exactly one context. */
public final class ZoneContext {
    private final ProtectionZone zone;
    private final Resource resource;
    private final AdapterContext adapter;
    private final ProtectionDomain domain;
    private final RegistrationPolicy policy;
    private final Consumer<DatLmr> windowRevoker;

    /** @param windowRevoker revokes the memory windows that are bound to a region which is closing */
    public <Z extends Resource & ProtectionZone> ZoneContext(
            Z zone,
            AdapterContext adapter,
            ProtectionDomain domain,
            RegistrationPolicy policy,
            Consumer<DatLmr> windowRevoker) {
        this.zone = zone;
        resource = zone;
        this.adapter = adapter;
        this.domain = domain;
        this.policy = policy;
        this.windowRevoker = windowRevoker;
    }

    /** Returns the zone as the application knows it. */
    public ProtectionZone protectionZone() {
        return zone;
    }

    /** Returns the zone as the parent of its objects' lifetimes. */
    public Resource resource() {
        return resource;
    }

    public AdapterContext adapter() {
        return adapter;
    }

    public ProtectionDomain domain() {
        return domain;
    }

    RegistrationPolicy policy() {
        return policy;
    }

    /** Returns how many segments a work request may need beyond the application's, because each chunk takes one. */
    public int spareSegments(int segments, int deviceMaxSegments) {
        return policy.spareSegments(
                segments, deviceMaxSegments, adapter.attributes().maxTransferSize());
    }

    /** Returns the exception for using an object of another zone in this one. */
    public DatException foreign(Resource object, ZoneContext owner) {
        return new DatException(
                ReturnType.PROTECTION_VIOLATION,
                object + " belongs to " + owner.zone + ", and cannot be used in " + zone);
    }

    void revokeWindowsOn(DatLmr region) {
        windowRevoker.accept(region);
    }
}
