package org.jdapl.tools.dtest.ext;

import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tools.cli.CommandException;

/** The message with which each side of either test offers a buffer of {@code -b} bytes. */
final class Triplets {
    private Triplets() {}

    /** Decodes a received triplet, and fails unless its buffer has the size of ours. */
    static RemoteRegion read(LocalMemoryRegion memory, long offset, Mode mode) {
        byte[] triplet = new byte[RemoteRegion.TRIPLET_BYTES];
        memory.get(offset, triplet);
        RemoteRegion offer = RemoteRegion.fromTriplet(triplet);
        if (offer.length() != mode.size()) {
            throw new CommandException("the peer's buffer has " + offer.length() + " bytes and ours " + mode.size()
                    + "; give both sides the same -b");
        }
        return offer;
    }
}
