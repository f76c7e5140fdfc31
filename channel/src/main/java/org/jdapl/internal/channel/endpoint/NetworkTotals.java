package org.jdapl.internal.channel.endpoint;

import java.util.concurrent.atomic.AtomicLong;

/** The counts of a network that change too seldom to be kept by each connection. */
public record NetworkTotals(
        AtomicLong connections,
        AtomicLong rejections,
        AtomicLong peersLost,
        AtomicLong remoteBytesRead,
        AtomicLong remoteBytesWritten) {
    public NetworkTotals() {
        this(new AtomicLong(), new AtomicLong(), new AtomicLong(), new AtomicLong(), new AtomicLong());
    }
}
