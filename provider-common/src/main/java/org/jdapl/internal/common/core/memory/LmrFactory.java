package org.jdapl.internal.common.core.memory;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;

/** Creates the memory regions of one zone. */
public final class LmrFactory {
    private final ZoneContext zone;

    public LmrFactory(ZoneContext zone) {
        this.zone = zone;
    }

    public DatLmr allocate(long length, Privilege[] privileges) {
        return create(privileges, granted -> RegionMemory.allocate(zone, length, granted));
    }

    /** @param length empty for the rest of the file */
    public DatLmr map(Path file, long offset, OptionalLong length, Privilege[] privileges) {
        return create(privileges, granted -> RegionMemory.map(zone, file, offset, length, granted));
    }

    public DatLmr register(ByteBuffer buffer, Privilege[] privileges) {
        return create(privileges, granted -> RegionMemory.register(zone, buffer, granted));
    }

    private DatLmr create(Privilege[] privileges, Function<Set<Privilege>, RegionMemory> memory) {
        Set<Privilege> granted = EnumSet.noneOf(Privilege.class);
        Collections.addAll(granted, privileges);
        synchronized (zone.resource().controlLock()) {
            zone.resource().requireOpen();
            try {
                DatLmr region = new DatLmr(zone, memory.apply(granted), granted);
                region.dependOn(zone.resource());
                return region;
            } catch (DatException e) {
                zone.adapter().log().failure(() -> zone.resource() + ": " + e.getMessage());
                throw e;
            }
        }
    }
}
