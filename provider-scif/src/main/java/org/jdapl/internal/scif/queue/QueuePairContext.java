package org.jdapl.internal.scif.queue;

import java.util.concurrent.Semaphore;
import org.jdapl.internal.scif.control.PeerSockets;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.memory.AtomicExecutor;
import org.jdapl.internal.scif.memory.RegionTable;

/** The parts of an adapter that its queue pairs use. */
public record QueuePairContext(
        ScifContext context, PeerSockets peers, RegionTable regions, AtomicExecutor atomics, Semaphore bulkAllowance) {
    public QueuePairContext(ScifContext context, PeerSockets peers, RegionTable regions) {
        this(context, peers, regions, new AtomicExecutor(), new Semaphore(BulkGrowth.ADAPTER_BYTES));
    }
}
