package org.jdapl.benchmarks.drivers;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jdapl.dat.Privilege;

/** Opens an entry, connects, moves 8 bytes, and prints the time of day in nanoseconds. */
public final class FirstTransfer {
    private FirstTransfer() {}

    public static void main(String[] arguments) throws InterruptedException {
        try (LoopbackAdapter loopback = new LoopbackAdapter(arguments[0])) {
            LoopbackAdapter.Connection connection = loopback.connect();
            loopback.transfer(
                    connection.client(), connection.server(), loopback.zone.allocate(8, Privilege.LOCAL_WRITE));
            System.out.println(ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()));
        }
    }
}
