package org.jdapl.tools.dapltest.wire;

import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.pair.Requirements;

/**
 * One operation of a test, such as {@code client RW 4096 2}.
 *
 * @param byServer whether the server posts it
 * @param reapsOnReceive the flag {@code -f}
 */
public record TestTransfer(
        boolean byServer, TransferKind kind, long segmentSize, long segments, boolean reapsOnReceive) {
    public static final int DEFAULT_SEGMENT_SIZE = 4096;

    /** Throws a {@link CommandException} for a size or a count that no adapter takes. */
    public TestTransfer {
        WireFields.requireCount("a segment size", segmentSize, Integer.MAX_VALUE);
        WireFields.requireCount("a number of segments", segments, Integer.MAX_VALUE);
    }

    public long length() {
        return segmentSize * segments;
    }

    public boolean isSend() {
        return kind == TransferKind.SR;
    }

    /** Tells whether the bytes travel from the server to the client. */
    public boolean startsAtServer() {
        return byServer != (kind == TransferKind.RR);
    }

    /** Fails unless an adapter can carry this operation out. */
    public void requireSupportedBy(InterfaceAdapter adapter) {
        AdapterAttributes limits = adapter.attributes();
        if (segments > limits.maxSegments()) {
            throw new CommandException("'" + this + "' has " + segments + " segments, but " + adapter.name()
                    + " takes at most " + limits.maxSegments());
        }
        Requirements.requireTransfer(adapter, "the length of '" + this + "'", length());
        if (kind == TransferKind.RR && !limits.supports(Capability.RDMA_READ)) {
            throw new CommandException(adapter.name() + " does not support RDMA reads, which '" + this + "' needs");
        }
    }

    @Override
    public String toString() {
        return (byServer ? "server " : "client ") + kind + " " + segmentSize + " " + segments
                + (reapsOnReceive ? " -f" : "");
    }
}
