package org.jdapl.tools.dapltest.server;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Daemons;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dapltest.run.TestSide;
import org.jdapl.tools.pair.Listeners;

/** Takes clients until one asks it to quit. Each client has a thread of its own, so that none can hold up another. */
public final class DapltestServer {
    private static final int MAX_CLIENTS = 64;
    private static final long BRIEF_WAIT_SECONDS = 1;
    private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

    private final TestSide side;
    private final EventDispatcher requests;
    private final ServicePoint listener;
    private final ServerQuota quota;
    private final DataQualifiers qualifiers;
    private final Semaphore places = new Semaphore(MAX_CLIENTS);
    private volatile boolean foundWrongData;
    private boolean rejecting;

    /**
     * Listens until the adapter is closed.
     *
     * @param qualifier 0 for any free one
     * @param maxMemory the most bytes of buffers, for all clients together
     */
    public DapltestServer(TestSide side, int qualifier, long maxMemory) {
        this.side = side;
        requests = side.adapter().createEventDispatcher(MAX_CLIENTS);
        listener = Listeners.open(requests, qualifier);
        quota = new ServerQuota(side.adapter(), maxMemory);
        qualifiers = new DataQualifiers(listener.qualifier());
        side.output().say("Dapltest: Local Address " + side.adapter().address() + ", qualifier " + qualifier());
    }

    public long qualifier() {
        return listener.qualifier();
    }

    /** Serves until a client asks to quit and all others have ended. Of their failures, only wrong data fails this call. */
    public void serveAll() throws InterruptedException {
        ExecutorService pool = Daemons.pool("dapltest-client");
        try {
            sayReady();
            while (!listener.isClosed()) {
                requests.await(FOREVER).ifPresent(event -> admit(event.request(), pool));
            }
            requests.close();
            if (!places.tryAcquire(MAX_CLIENTS, BRIEF_WAIT_SECONDS, TimeUnit.SECONDS)) {
                side.output()
                        .say("Server: waiting for the end of " + (MAX_CLIENTS - places.availablePermits())
                                + " client(s) before it exits");
                places.acquire(MAX_CLIENTS);
            }
        } finally {
            Daemons.stop(pool);
        }
        sayExiting();
        if (foundWrongData) {
            throw new CommandException("a client's test transferred wrong data; see the Validation Error above");
        }
    }

    /** Serves the one client of a pair, whose failure is the server's too. */
    public void serveOne() throws InterruptedException {
        sayReady();
        try (ClientService service = new ClientService(side, quota, qualifiers)) {
            service.negotiate(requests.await(FOREVER).orElseThrow().request(), () -> {});
            service.serve();
        }
        sayExiting();
    }

    private void admit(ConnectionRequest request, ExecutorService pool) {
        String client = request.remoteAddress().toString();
        if (!places.tryAcquire()) {
            request.close();
            if (!rejecting) {
                side.output()
                        .note("the server has " + MAX_CLIENTS
                                + " clients, which is its limit, and rejects others until one has ended");
            }
            rejecting = true;
            return;
        }
        rejecting = false;
        try {
            pool.execute(() -> serve(request, client));
        } catch (OutOfMemoryError noThread) {
            request.close();
            places.release();
            reportFailure(client, noThread);
        }
    }

    private void serve(ConnectionRequest request, String client) {
        ClientService service = new ClientService(side, quota, qualifiers);
        try (request;
                service) {
            try {
                service.negotiate(request, this::quit);
            } finally {
                sayReady();
            }
            service.serve();
        } catch (RuntimeException | OutOfMemoryError failure) {
            if (service.foundWrongData()) {
                foundWrongData = true;
            }
            reportFailure(client, failure);
        } catch (InterruptedException serverEnds) {
            Thread.currentThread().interrupt();
        } finally {
            places.release();
        }
    }

    private void quit() {
        listener.close();
        requests.wakeUp();
    }

    private void reportFailure(String client, Throwable failure) {
        side.output().note("Error with the client at " + client + ": " + Text.explain(failure));
    }

    private void sayReady() {
        if (!listener.isClosed()) {
            side.output()
                    .say("Dapltest: Service Point Ready - " + side.adapter().name());
        }
    }

    private void sayExiting() {
        side.output().say("DT_cs_Server (" + side.adapter().name() + "):  Exiting.");
    }
}
