package org.jdapl.internal.proxy.server.quota;

import java.util.concurrent.atomic.AtomicLong;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.internal.proxy.wire.Notices.Traffic;

/** The traffic counters of one client. Any thread may use them. */
public final class ClientCounters {
    private final AtomicLong connections = new AtomicLong();
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong requestBytes = new AtomicLong();
    private final AtomicLong receives = new AtomicLong();
    private final AtomicLong receiveBytes = new AtomicLong();
    private final AtomicLong failures = new AtomicLong();

    public void countConnection() {
        connections.incrementAndGet();
    }

    public void countCompletion(boolean receiving, CompletionStatus status, long length) {
        if (status == CompletionStatus.SUCCESS) {
            (receiving ? receives : requests).incrementAndGet();
            (receiving ? receiveBytes : requestBytes).addAndGet(length);
        } else if (status != CompletionStatus.FLUSHED) {
            failures.incrementAndGet();
        }
    }

    public Traffic read() {
        return new Traffic(
                connections.get(),
                requests.get(),
                requestBytes.get(),
                receives.get(),
                receiveBytes.get(),
                failures.get());
    }
}
