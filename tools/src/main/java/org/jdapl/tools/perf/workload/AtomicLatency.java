package org.jdapl.tools.perf.workload;

import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.perf.Iteration;

/** Fetch-and-adds by the client on one word of the server's, one at a time. Each must return the count of those before it. */
public final class AtomicLatency extends Workload {
    private long added;

    public AtomicLatency(PerfConnection channel) {
        super(channel);
    }

    @Override
    public void prepare(Iteration pass) {
        super.prepare(pass);
        channel.buffers.inbox.putLong(0, 0);
        added = 0;
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        channel.increment();
        channel.drain();
        requireCount(added++);
    }

    @Override
    public void verify(Iteration pass, boolean server) {
        if (server) {
            requireCount(pass.steps());
        }
    }

    private void requireCount(long expected) {
        long count = channel.buffers.inbox.getLong(0);
        if (count != expected) {
            throw new CommandException("the word is " + count + " after " + expected + " fetch-and-adds");
        }
    }
}
