package org.jdapl.tools.perf.workload;

import org.jdapl.tools.cli.CommandException;

/**
 * Fetch-and-adds by the client on one word of the server's memory, one at a time. Each operation must return the number
 * of earlier operations.
 */
final class AtomicLatency extends Workload {
    private long added;

    AtomicLatency(PerfConnection connection) {
        super(connection);
    }

    @Override
    public void prepare(Iteration pass) {
        super.prepare(pass);
        incoming.putLong(0, 0);
        added = 0;
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        connection.increment();
        connection.drain();
        requireCount(added++);
    }

    @Override
    public void verify(Iteration pass, boolean server) {
        if (server) {
            requireCount(pass.steps());
        }
    }

    private void requireCount(long expected) {
        long count = incoming.getLong(0);
        if (count != expected) {
            throw new CommandException(
                    "wrong data: the counter is " + count + " after " + expected + " fetch-and-adds of 1");
        }
    }
}
