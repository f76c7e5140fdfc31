package org.jdapl.internal.nio.move;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jdapl.internal.channel.wait.TaskThread;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.JmxRegistration;
import org.jdapl.internal.nio.stream.MovableStream;
import org.jdapl.nio.NioMXBean;

/** Is told of each TCP listener and connection of one provider, and moves the connections that it can. No call waits. */
public final class Mover {
    private static final String NAME = "nio";
    private static final Pattern OWN_SETTING = Pattern.compile("(?i)jdapl.nio");

    /** An entry that is to be opened goes first. */
    private static final long JMX_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Settings settings;
    private final MoveContext context;
    private final TrustPolicy trust;
    private final ServerHistory.Table histories = new ServerHistory.Table();
    private final DeferredOffers deferred;
    private volatile boolean started;

    /** Checks the settings. It opens nothing, and starts no thread. */
    public Mover(Settings settings) {
        this.settings = settings;
        NioSettings own = NioSettings.of(settings);
        MoveCounters counters = new MoveCounters();
        context = new MoveContext(
                own,
                new TaskThread("nio-moves"),
                counters,
                new ExitHook(own.printsSummary() ? counters : null),
                Log.of(NAME, settings));
        trust = new TrustPolicy(context);
        deferred = new DeferredOffers(context.tasks());
        context.exit().install();
        settings.warnings().stream()
                .filter(warning -> OWN_SETTING.matcher(warning).find())
                .forEach(counters::setProblem);
    }

    public NioMXBean counters() {
        return context.counters();
    }

    /** Begins to take offers for a listener, and returns the action that ends this. */
    public Runnable listening(InetSocketAddress bound) {
        start();
        List<Route> routes = trust.routesFor(bound.getAddress());
        routes.forEach(route -> route.ports().acquire(bound.getPort()));
        return () -> routes.forEach(route -> route.ports().release(bound.getPort()));
    }

    public ConnectionEnd accepted(MovableStream stream, InetSocketAddress own, InetSocketAddress peer) {
        Route route = trust.routeFor(own.getAddress(), peer.getAddress());
        if (route == null) {
            return counted(new ConnectionEnd(context, stream, Reason.UNTRUSTED));
        }
        OfferPort port = route.ports().acquire(own.getPort());
        ServerEnd end = new ServerEnd(context, stream, route, new SocketPair(peer, own), port);
        if (port.whyNoOffer() == Reason.NO_OFFER) {
            end.holdIfWanted();
        }
        port.add(end);
        return counted(end);
    }

    public ConnectionEnd connected(MovableStream stream, InetSocketAddress own, InetSocketAddress peer) {
        if (!started) {
            start();
        }
        Route route = trust.routeFor(own.getAddress(), peer.getAddress());
        if (route == null || route.hasFailed()) {
            return counted(new ConnectionEnd(context, stream, route == null ? Reason.UNTRUSTED : Reason.NO_ADAPTER));
        }
        ClientEnd end = new ClientEnd(context, stream, route, new SocketPair(own, peer), histories, deferred);
        end.start();
        return counted(end);
    }

    private ConnectionEnd counted(ConnectionEnd end) {
        context.counters().opened(end);
        return end;
    }

    private synchronized void start() {
        if (!started) {
            started = true;
            // The registry looks there for providers, and the application may have another copy of jdapl.
            context.tasks().execute(() -> Thread.currentThread().setContextClassLoader(Mover.class.getClassLoader()));
            context.tasks().runLater(JMX_DELAY_NANOS, () -> {
                Runnable unused = JmxRegistration.register(settings, "Nio", NAME, context.counters(), context.log());
            });
        }
    }
}
