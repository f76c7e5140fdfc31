package org.jdapl.tools.dtest.common;

import org.jdapl.dat.Event;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;

/**
 * Checks what the peer sent or caused. The usual reason for a mismatch is that the two sides have different flags, so
 * the caller supplies the advice that ends the error message.
 */
public final class PeerChecks {
    private PeerChecks() {}

    /** Fails unless a successful completion has this operation and this length. */
    public static void requireCompletion(Event completion, Operation operation, long length, String advice) {
        if (completion.operation() != operation || completion.length() != length) {
            throw new CommandException("expected a " + operation + " of " + length + " bytes, but got a "
                    + completion.operation() + " of " + completion.length() + "; " + advice);
        }
    }

    /** Decodes a received RMR triplet, and fails unless the peer's buffer has the given length. */
    public static RemoteRegion readTriplet(LocalMemoryRegion memory, long offset, long length, String advice) {
        byte[] triplet = new byte[RemoteRegion.TRIPLET_BYTES];
        memory.get(offset, triplet);
        RemoteRegion region = RemoteRegion.fromTriplet(triplet);
        if (region.length() != length) {
            throw new CommandException("the peer's buffer has " + region.length() + " bytes, but this side's has "
                    + length + "; " + advice);
        }
        return region;
    }

    public static void requireImmediate(int expected, int actual) {
        requireValue("the immediate value", Integer.toUnsignedLong(expected), Integer.toUnsignedLong(actual));
    }

    public static void requireValue(String what, long expected, long actual) {
        if (actual != expected) {
            throw new CommandException(Text.format("wrong data in %s: 0x%x, not 0x%x", what, actual, expected));
        }
    }
}
