package org.jdapl.tools.perf.workload;

/** A stream of RDMA reads by the client. */
final class ReadBandwidth extends Workload {
    ReadBandwidth(PerfConnection connection) {
        super(connection);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        connection.read(last);
        if (last) {
            connection.drain();
        }
    }
}
