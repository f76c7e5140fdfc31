package org.jdapl.tools.perf.workload;

/** A stream of RDMA writes from the client. The server checks the data only after the pass. */
final class WriteBandwidth extends Workload {
    WriteBandwidth(PerfConnection connection) {
        super(connection);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        connection.write(last);
        if (last) {
            connection.drain();
        }
    }
}
