package org.jdapl.tools.perf;

import org.jdapl.tools.common.Failure;

/** Fetch-and-adds by the client on one word of the server's, one at a time. Each must return the count of those before it. */
final class AtomicLatency extends Workload {
    private long added;

    AtomicLatency(Channel channel) {
        super(channel);
    }

    @Override
    void prepare(Pass pass) {
        super.prepare(pass);
        channel.buffers.inbox.putLong(0, 0);
        added = 0;
    }

    @Override
    void step(boolean last) throws InterruptedException {
        channel.increment();
        channel.drain();
        requireCount(added++);
    }

    @Override
    void verify(Pass pass, boolean server) {
        if (server) {
            requireCount(pass.steps());
        }
    }

    private void requireCount(long expected) {
        long count = channel.buffers.inbox.getLong(0);
        if (count != expected) {
            throw new Failure("the word is " + count + " after " + expected + " fetch-and-adds");
        }
    }
}
