package org.jdapl.tools.dtest.ext;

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
final class WarmUp {
    private static final Mode MODE = new Mode(DtestxOptions.DEFAULT_SIZE, 0, false);

    private WarmUp() {}

    static void run(InterfaceAdapter adapter) throws InterruptedException {
        DtestxReport unheard = new DtestxReport(new PrintWriter(Writer.nullWriter()), true);
        try (DtestxResources serving = new DtestxResources(adapter, MODE);
                DtestxResources calling = new DtestxResources(adapter, MODE)) {
            DtestxWaits serverWaits = new DtestxWaits(serving, () -> {}, unheard);
            DtestxWaits clientWaits = new DtestxWaits(calling, () -> {}, unheard);
            RcSteps server = new RcSteps(serving, DtestxRole.SERVER, serverWaits, unheard);
            RcSteps client = new RcSteps(calling, DtestxRole.CLIENT, clientWaits, unheard);
            ServicePoint listener = adapter.createPublicServicePoint(serving.connections);
            client.endpoint.connect(adapter.address(), listener.qualifier(), DtestxWaits.LIMIT);
            serverWaits.connectionEvent(EventType.CONNECTION_REQUEST).request().accept(server.endpoint);
            clientWaits.connectionEvent(EventType.ESTABLISHED);
            serverWaits.connectionEvent(EventType.ESTABLISHED);

            List<RcSteps> both = List.of(server, client);
            take(both, RcSteps::sendTriplet, RcSteps::awaitTriplet, RcSteps::write, side -> side.awaitWrite(true));
            serverWaits.stayConnected(Duration.ofMillis(1));
            if (adapter.attributes().supports(Capability.ATOMICS)) {
                take(both, RcSteps::swap, RcSteps::checkSwap, RcSteps::add, RcSteps::checkSum);
            }
            client.endpoint.disconnect();
            serverWaits.connectionEvent(EventType.DISCONNECTED);
        }
    }

    private static void take(List<RcSteps> sides, Step... steps) throws InterruptedException {
        for (Step step : steps) {
            for (RcSteps side : sides) {
                step.take(side);
            }
        }
    }

    private interface Step {
        void take(RcSteps side) throws InterruptedException;
    }
}
