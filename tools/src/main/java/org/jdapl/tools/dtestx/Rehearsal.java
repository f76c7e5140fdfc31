package org.jdapl.tools.dtestx;

import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ServicePoint;

/**
 * Takes both sides through every step within one adapter. C waits for nobody, and on a slow machine the first use of a
 * path, with its classes and native calls, can outlast C's sleeps.
 */
final class Rehearsal {
    private static final Mode MODE = new Mode(Flags.DEFAULT_SIZE, 0, false);

    private Rehearsal() {}

    static void run(InterfaceAdapter adapter) throws InterruptedException {
        Report unheard = new Report(new PrintWriter(Writer.nullWriter()), true);
        try (Resources serving = new Resources(adapter, MODE);
                Resources calling = new Resources(adapter, MODE)) {
            Waits serverWaits = new Waits(serving, () -> {}, unheard);
            Waits clientWaits = new Waits(calling, () -> {}, unheard);
            Exchange server = new Exchange(serving, Role.SERVER, serverWaits, unheard);
            Exchange client = new Exchange(calling, Role.CLIENT, clientWaits, unheard);
            ServicePoint listener = adapter.createPublicServicePoint(serving.connections);
            client.endpoint.connect(adapter.address(), listener.qualifier(), Waits.LIMIT);
            serverWaits.connectionEvent(EventType.CONNECTION_REQUEST).request().accept(server.endpoint);
            clientWaits.connectionEvent(EventType.ESTABLISHED);
            serverWaits.connectionEvent(EventType.ESTABLISHED);

            List<Exchange> both = List.of(server, client);
            take(both, Exchange::sendTriplet, Exchange::awaitTriplet, Exchange::write, side -> side.awaitWrite(true));
            serverWaits.stayConnected(Duration.ofMillis(1));
            if (adapter.attributes().supports(Capability.ATOMICS)) {
                take(both, Exchange::swap, Exchange::checkSwap, Exchange::add, Exchange::checkSum);
            }
            client.endpoint.disconnect();
            serverWaits.connectionEvent(EventType.DISCONNECTED);
        }
    }

    private static void take(List<Exchange> sides, Step... steps) throws InterruptedException {
        for (Step step : steps) {
            for (Exchange side : sides) {
                step.take(side);
            }
        }
    }

    private interface Step {
        void take(Exchange side) throws InterruptedException;
    }
}
