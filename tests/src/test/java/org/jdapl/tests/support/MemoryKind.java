package org.jdapl.tests.support;

import java.nio.ByteBuffer;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;

/** The three ways to get a region. */
public enum MemoryKind {
    ALLOCATED,
    MAPPED,
    REGISTERED;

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
