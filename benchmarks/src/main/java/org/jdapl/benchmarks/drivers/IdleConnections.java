package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;

/**
 * Takes {@code ENTRY SIZE COUNT}, makes 100 connections, sends messages each way on each, and lets them rest. Prints the
 * percentage of a core that the process then uses, and the KiB of shared memory that each connection has touched.
 */
public final class IdleConnections {
    private static final int CONNECTIONS = 100;

    private IdleConnections() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        try (LoopbackAdapter loopback = new LoopbackAdapter(arguments[0])) {
            LocalMemoryRegion memory = loopback.zone.allocate(Long.parseLong(arguments[1]), Privilege.LOCAL_WRITE);
            memory.fill(0, memory.length(), (byte) 1);
            long before = IdleCost.sharedKibibytes();
            for (int i = 0; i < CONNECTIONS; i++) {
                LoopbackAdapter.Connection connection = loopback.connect();
                for (int left = Integer.parseInt(arguments[2]); left > 0; left--) {
                    loopback.transfer(connection.client(), connection.server(), memory);
                    loopback.transfer(connection.server(), connection.client(), memory);
                }
            }
            double cpu = IdleCost.cpuPercent();
            System.out.println(cpu + " " + (double) (IdleCost.sharedKibibytes() - before) / CONNECTIONS);
        }
    }
}
