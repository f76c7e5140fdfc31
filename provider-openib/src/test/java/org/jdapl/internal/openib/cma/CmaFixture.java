package org.jdapl.internal.openib.cma;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.testng.annotations.BeforeMethod;

/**
 * The cma connection manager over a fake librdmacm. The ids and the owner record their calls in one journal, in order.
 */
abstract class CmaFixture {
    static final IaAddress LOCAL = IaAddress.of("192.0.2.1");
    static final IaAddress PEER = IaAddress.of("192.0.2.2");

    final List<String> journal = new ArrayList<>();
    final List<CmRequest> requests = new ArrayList<>();

    /** The address of each id that the adapter has created. */
    final List<String> sources = new ArrayList<>();

    /** The calls, by name, that fail in the library. */
    final Set<String> failingCalls = new HashSet<>();

    ReturnType failureType;
    boolean iwarp;
    CmaConnectionManager cm;
    Owner owner;

    /** The newest id. */
    FakeId id;

    private final Map<Runnable, Long> timers = new LinkedHashMap<>();

    @BeforeMethod
    public void reset() {
        open(Map.of());
    }

    void open(Map<String, String> settings) {
        open(CmaAddresses.of(LOCAL), settings);
    }

    void open(CmaAddresses addresses, Map<String, String> settings) {
        sources.clear();
        iwarp = false;
        journal.clear();
        requests.clear();
        failingCalls.clear();
        failureType = ReturnType.INVALID_PARAMETER;
        timers.clear();
        owner = new Owner();
        cm = new CmaConnectionManager(
                new FakeChannel(), addresses, CmaSettings.of(Settings.of(settings)), new Timers(), Log.QUIET);
    }

    /** Returns the journal, and empties it. */
    List<String> calls() {
        List<String> calls = List.copyOf(journal);
        journal.clear();
        return calls;
    }

    /** Fires the timers that were set for at most this long. */
    void advanceTime(long nanos) {
        for (Runnable task : List.copyOf(timers.keySet())) {
            if (timers.getOrDefault(task, Long.MAX_VALUE) <= nanos) {
                timers.remove(task);
                task.run();
            }
        }
    }

    CmConnection connect() {
        return cm.connect(owner, PEER, 5000, new byte[] {1});
    }

    /** Connects, as far as the request. */
    CmConnection request() {
        CmConnection connection = connect();
        id.inject(RdmacmAbi.RDMA_CM_EVENT_ADDR_RESOLVED);
        id.inject(RdmacmAbi.RDMA_CM_EVENT_ROUTE_RESOLVED);
        return connection;
    }

    CmConnection establish() {
        CmConnection connection = request();
        id.inject(RdmacmAbi.RDMA_CM_EVENT_CONNECT_RESPONSE);
        return connection;
    }

    /** Listens, and returns a request that allows so many reads. */
    CmRequest incoming(int readsIn, int readsOut) {
        cm.listen(5000, requests::add);
        injectRequest(id, readsIn, readsOut);
        return requests.get(0);
    }

    void injectRequest(FakeId listener, int readsIn, int readsOut) {
        id = new FakeId();
        listener.inject(new CmaEvent(
                RdmacmAbi.RDMA_CM_EVENT_CONNECT_REQUEST,
                0,
                new CmaConnParams(9, readsIn, readsOut, new byte[] {5}),
                id,
                "request"));
    }

    static CmaEvent event(int type, int status, byte... data) {
        return new CmaEvent(type, status, new CmaConnParams(9, 16, 16, data), null, "event " + type);
    }

    private static String hex(byte[] data) {
        return "[" + HexFormat.of().formatHex(data) + "]";
    }

    private static String text(CmaConnParams params) {
        return "qp=" + params.queuePair() + " in=" + params.readsIn() + " out=" + params.readsOut() + " "
                + hex(params.privateData());
    }

    final class FakeId implements CmaId {
        final CompletableFuture<Void> freed = new CompletableFuture<>();
        boolean destroyed;

        private Consumer<CmaEvent> handler;

        void inject(int type) {
            inject(event(type, 0));
        }

        void inject(CmaEvent event) {
            handler.accept(event);
        }

        @Override
        public void onEvent(Consumer<CmaEvent> handler) {
            this.handler = handler;
        }

        @Override
        public IaAddress peer() {
            return PEER;
        }

        @Override
        public boolean isIwarp() {
            return iwarp;
        }

        @Override
        public boolean listen(int port) {
            return attempt("listen", " " + port);
        }

        @Override
        public void resolveAddress(IaAddress peer, int port, int timeoutMillis) {
            require("resolveAddress", " " + peer + ":" + port + " " + timeoutMillis);
        }

        @Override
        public void resolveRoute(int timeoutMillis) {
            require("resolveRoute", " " + timeoutMillis);
        }

        @Override
        public void connectQueuePair(CmEndpoint owner, CmaConnParams ownParams, CmaConnParams peerParams) {
            require("connectQueuePair", " in=" + ownParams.readsIn() + " out=" + ownParams.readsOut());
        }

        @Override
        public void connect(CmEndpoint owner, CmaConnParams params) {
            require("connect", " " + text(params));
        }

        @Override
        public void accept(CmaConnParams params) {
            require("accept", " " + text(params));
        }

        @Override
        public void establish() {
            require("establish", "");
        }

        @Override
        public void repeatFirstMarker(CmEndpoint owner) {
            require("repeatFirstMarker", "");
        }

        @Override
        public void reject(byte[] privateData) {
            attempt("reject", " " + hex(privateData));
        }

        @Override
        public boolean disconnect() {
            return attempt("disconnect", "");
        }

        @Override
        public void destroy() {
            attempt("destroy", "");
            destroyed = true;
        }

        @Override
        public CompletableFuture<Void> destroyed() {
            return freed;
        }

        private boolean attempt(String name, String arguments) {
            if (destroyed) {
                throw new AssertionError(name + " on a destroyed id would use freed memory");
            }
            journal.add(name + arguments);
            return !failingCalls.contains(name);
        }

        private void require(String name, String arguments) {
            if (!attempt(name, arguments)) {
                throw new DatException(failureType, "cannot " + name);
            }
        }
    }

    /** An endpoint with queue pair 7, which serves 4 reads and wants 2. */
    final class Owner implements CmEndpoint {
        final List<EventType> events = new ArrayList<>();
        String reason = "";
        Consumer<Runnable> whenConnected = Runnable::run;

        @Override
        public void whenConnected(Runnable task) {
            whenConnected.accept(task);
        }

        @Override
        public QueuePair queuePair() {
            return (QueuePair) Proxy.newProxyInstance(
                    QueuePair.class.getClassLoader(),
                    new Class<?>[] {QueuePair.class},
                    (proxy, method, arguments) -> 7);
        }

        @Override
        public int rdmaReadsIn() {
            return 4;
        }

        @Override
        public int rdmaReadsOut() {
            return 2;
        }

        @Override
        public void connectQueuePair(QueuePair.ConnectParams params) {
            throw new AssertionError("only the id knows the path");
        }

        @Override
        public void established(byte[] privateData) {
            ended(EventType.ESTABLISHED, privateData, "");
        }

        @Override
        public void ended(EventType type, byte[] privateData, String reason) {
            events.add(type);
            journal.add(type + " " + hex(privateData));
            this.reason = reason;
        }
    }

    private final class FakeChannel implements CmaChannel {
        @Override
        public CmaId createId(IaAddress local) {
            sources.add(local.toString());
            id = new FakeId();
            return id;
        }

        @Override
        public void close() {
            journal.add("close");
        }

        @Override
        public void free() {
            journal.add("free");
        }
    }

    private final class Timers implements Scheduler {
        @Override
        public void execute(Runnable task) {
            schedule(0, task);
        }

        @Override
        public boolean holdsControlLock() {
            return true;
        }

        @Override
        public Timer schedule(long nanos, Runnable task) {
            timers.put(task, nanos);
            return () -> timers.remove(task);
        }
    }
}
