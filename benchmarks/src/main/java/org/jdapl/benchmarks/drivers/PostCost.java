package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import java.util.List;
import org.jdapl.benchmarks.programs.Affinity;
import org.jdapl.benchmarks.programs.Peers;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RequestBatch;

/**
 * Posts sends of 8 bytes to the entry {@code null} and takes their completions, in turn with C DAPL. It takes the number of
 * turns, and then the sizes of the batches.
 */
public final class PostCost implements EventHandler {
    private static final int SENDS = 500_000;
    private static final int WARM_UP_PASSES = 100;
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

    public static void main(String[] arguments) throws IOException, InterruptedException {
        for (String size : List.of(arguments).subList(1, arguments.length)) {
            try (LoopbackAdapter loopback = new LoopbackAdapter("null")) {
                PostCost cost = new PostCost(loopback, Integer.parseInt(size));
                for (int i = 0; i < WARM_UP_PASSES; i++) {
                    cost.measure(SENDS / 10);
                }
                // C's program inherits the CPU.
                Affinity.pinThisThread(0);
                Alternation.print(
                        size,
                        1 + Integer.parseInt(arguments[0]) / 10,
                        () -> cost.measure(SENDS),
                        Peers.postCost(cost.batchSize)::take);
            }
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
