package org.jdapl.tools.dapltest.wire;

import java.util.stream.Stream;
import org.jdapl.tools.cli.CommandException;

/** What an operation does, under its name on the command line. */
public enum TransferKind {
    /** An RDMA read. */
    RR,
    /** An RDMA write. */
    RW,
    /** A send, into a receive of the peer's. */
    SR;

    int code() {
        return switch (this) {
            case RR -> 0;
            case RW -> 1;
            case SR -> 2;
        };
    }

    static TransferKind ofCode(int code) {
        return Stream.of(values())
                .filter(kind -> kind.code() == code)
                .findFirst()
                .orElseThrow(() -> new CommandException(
                        "the kind of operation " + Integer.toUnsignedString(code) + " is unknown"));
    }
}
