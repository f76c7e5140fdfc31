package org.jdapl.internal.common.device.address;

import org.jdapl.dat.IaAddress;
import org.jspecify.annotations.Nullable;

/** A port on the fabric. RoCE has no LIDs, and an address from a C program may lack its GID. */
public record FabricAddress(int lid, Gid gid) {
    public static FabricAddress of(IaAddress address) {
        return new FabricAddress(address.lid(), Gid.of(address.gid()));
    }

    /** Tells whether two addresses can be the same port, going by the parts that both have. */
    public boolean matches(FabricAddress other) {
        return lid == other.lid && (gid.equals(other.gid) || gid.equals(Gid.UNKNOWN) || other.gid.equals(Gid.UNKNOWN));
    }

    @Override
    public String toString() {
        return "LID " + lid + " GID " + gid;
    }

    // Linking the generated forms of these two would slow down the first connection by tens of milliseconds.

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof FabricAddress other && lid == other.lid && gid.equals(other.gid);
    }

    @Override
    public int hashCode() {
        return 31 * lid + gid.hashCode();
    }
}
