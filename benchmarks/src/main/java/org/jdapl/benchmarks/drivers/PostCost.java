package org.jdapl.benchmarks.drivers;

import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RequestBatch;

/** Takes {@code ENTRY BATCH COUNT}, posts sends of 8 bytes, takes their completions, and prints the nanoseconds for each. */
public final class PostCost implements EventHandler {
    private static final int WARM_UP_PASSES = 20;
    private static final int CHUNK = 64;

    private final EventDispatcher events;
    private final Endpoint endpoint;
    private final LocalMemoryRegion memory;
    private final RequestBatch batch;
    private final int batchSize;
    private long done;

    private PostCost(LoopbackAdapter loopback, int batchSize) throws InterruptedException {
        this.batchSize = batchSize;
        events = loopback.events;
        endpoint = loopback.connect().client();
        memory = loopback.zone.allocate(Long.BYTES);
        batch = endpoint.createBatch();
    }

    public static void main(String[] arguments) throws InterruptedException {
        try (LoopbackAdapter loopback = new LoopbackAdapter(arguments[0])) {
            PostCost cost = new PostCost(loopback, Integer.parseInt(arguments[1]));
            long count = Long.parseLong(arguments[2]);
            for (int i = 0; i < WARM_UP_PASSES; i++) {
                cost.measure(count / WARM_UP_PASSES);
            }
            System.out.println(cost.measure(count));
        }
    }

    @Override
    public void onEvent(Event event) {
        if (event.status() != CompletionStatus.SUCCESS || event.cookie() != done++) {
            throw new IllegalStateException("unexpected " + event);
        }
    }

    private double measure(long count) {
        long first = done;
        long start = System.nanoTime();
        while (done < first + count) {
            runChunk();
        }
        return (double) (System.nanoTime() - start) / (double) (done - first);
    }

    private void runChunk() {
        for (int step = 0; step < CHUNK; step++) {
            if (batchSize == 1) {
                endpoint.postSend(memory, 0, Long.BYTES, done);
            } else {
                for (int i = 0; i < batchSize; i++) {
                    batch.send(memory, 0, Long.BYTES, done + i, CompletionFlags.DEFAULT);
                }
                batch.post();
            }
            if (events.poll(this, batchSize) != batchSize) {
                throw new IllegalStateException("a send did not complete at once");
            }
        }
    }
}
