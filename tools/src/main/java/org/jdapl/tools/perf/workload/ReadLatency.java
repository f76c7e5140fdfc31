package org.jdapl.tools.perf.workload;

/** RDMA reads by the client, one at a time. */
final class ReadLatency extends Workload {
    ReadLatency(PerfConnection connection) {
        super(connection);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        connection.read(true);
        connection.drain();
    }
}
