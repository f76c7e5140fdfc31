package org.jdapl.tools.dtest.cm;

import java.time.Duration;
import org.jdapl.dat.ServiceType;
import org.jdapl.tools.dtest.common.AbstractOptions;
import picocli.CommandLine.Option;

/** The flags of C's dtestcm, with C's defaults. */
final class DtestcmOptions extends AbstractOptions {
    private static final int DEFAULT_CONNECTIONS = 1000;
    private static final int DEFAULT_BURST = 100;

    @Option(
            names = "-c",
            order = 10,
            paramLabel = "N",
            description = "Connections (default: " + DEFAULT_CONNECTIONS + ").")
    int connections = DEFAULT_CONNECTIONS;

    @Option(
            names = "-b",
            order = 11,
            paramLabel = "N",
            description = "The size of a burst: the client starts N connects, and waits for all of them before"
                    + " it starts more (default: " + DEFAULT_BURST + ").")
    int givenBurst = DEFAULT_BURST;

    @Option(names = "-m", order = 12, description = "Use -b consecutive qualifiers, one for each connect of a burst.")
    boolean manyListeners;

    @Option(
            names = "-u",
            order = 13,
            description = "Use unreliable datagram (UD) endpoints, for which a connect only resolves the other"
                    + " side's address. cma entries do not support this.")
    boolean datagrams;

    @Option(names = "-w", order = 14, description = "Wait for events instead of polling.")
    boolean waiting;

    @Option(
            names = "-d",
            order = 15,
            paramLabel = "N",
            description = "Make the server wait N seconds before each accept (default: 0).")
    Duration delay = Duration.ZERO;

    int burst() {
        return Math.min(givenBurst, connections);
    }

    int qualifiers() {
        return manyListeners ? burst() : 1;
    }

    ServiceType serviceType() {
        return datagrams ? ServiceType.DATAGRAM : ServiceType.RELIABLE;
    }

    void validate() {
        requireAtLeast("-c", connections, 1);
        requireAtLeast("-b", givenBurst, 1);
        if (givenBurst > connections && givenBurst != DEFAULT_BURST) {
            noteFlag("-b is capped at -c, which is " + connections);
        }
    }
}
