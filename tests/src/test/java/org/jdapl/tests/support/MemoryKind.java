package org.jdapl.tests.support;

import java.nio.ByteBuffer;
import org.jdapl.dat.Capability;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;

/** The three ways to get a region. */
public enum MemoryKind {
    ALLOCATED,
    MAPPED,
    REGISTERED;

    /** Returns this kind if peers can be given access to it in a zone, and else the one that always allows that. */
    public MemoryKind asTarget(ProtectionZone zone) {
        return zone.adapter().attributes().supports(Capability.REMOTE_ACCESS_TO_ANY_MEMORY) ? this : ALLOCATED;
    }

    /** Creates a region of zeros. */
    public LocalMemoryRegion create(ProtectionZone zone, long length, Privilege... privileges) {
        return switch (this) {
            case ALLOCATED -> zone.allocate(length, privileges);
            case MAPPED -> {
                try (Scratch scratch = new Scratch()) {
                    yield zone.map(scratch.file("region", length), privileges);
                }
            }
            case REGISTERED -> zone.register(ByteBuffer.allocateDirect(Math.toIntExact(length)), privileges);
        };
    }
}
