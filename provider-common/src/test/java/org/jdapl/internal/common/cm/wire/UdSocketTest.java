package org.jdapl.internal.common.cm.wire;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.Registration;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** A socket on a device whose slow steps finish when the test says so. */
public class UdSocketTest {
    private static final FabricAddress DOWN = new FabricAddress(1, new Gid(1, 1));
    private static final FabricAddress UP = new FabricAddress(2, new Gid(1, 2));
    private static final byte[] MESSAGE = {1};

    private final List<String> calls = new CopyOnWriteArrayList<>();
    private final List<CompletableFuture<DeviceAddressHandle>> slowHandles = new ArrayList<>();
    private Tasks tasks;
    private QueuePairSpec spec;
    private CompletableFuture<Void> stopped;
    private volatile Runnable restart;
    private UdSocket socket;

    /** Returns an object whose other methods are recorded, and return nothing or false. */
    private <T> T stub(Class<T> type, Map<String, Function<Object[], ?>> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    if (answers.containsKey(method.getName())) {
                        return answers.get(method.getName()).apply(arguments);
                    }
                    calls.add(type.getSimpleName() + "." + method.getName());
                    return method.getReturnType() == boolean.class ? false : null;
                }));
    }

    private static Registration registration(long address, long length) {
        return new Registration(address, length) {
            @Override
            public int remoteKey() {
                return 0;
            }

            @Override
            protected void release(Object memory) {}
        };
    }

    @BeforeMethod
    public void open() {
        slowHandles.clear();
        tasks = new Tasks();
        stopped = new CompletableFuture<>();
        restart = () -> {};
        QueuePair qp = stub(
                QueuePair.class,
                Map.of(
                        "stopped", unused -> stopped,
                        "restart",
                                unused -> {
                                    restart.run();
                                    return calls.add("restarted");
                                },
                        "submitRequests",
                                unused -> {
                                    spec.requests().finishRequest();
                                    return calls.add("sent");
                                }));
        ProtectionDomain domain = stub(
                ProtectionDomain.class,
                Map.of(
                        "allocate",
                                arguments -> {
                                    Mapping mapping = Mapping.anonymousRegion((long) arguments[0]);
                                    return new ProtectionDomain.Allocation(
                                            mapping, registration(mapping.address(), (long) arguments[0]));
                                },
                        "createQueuePair",
                                arguments -> {
                                    spec = (QueuePairSpec) arguments[0];
                                    return qp;
                                },
                        "resolveCmAddressHandle", arguments -> (Object) resolve((FabricAddress) arguments[0])));
        Device device = stub(
                Device.class,
                Map.of(
                        "attributes",
                                unused -> new DeviceAttributes(
                                        "fake0",
                                        1,
                                        64,
                                        4,
                                        4096,
                                        16,
                                        64,
                                        1024,
                                        Set.of(),
                                        new DeviceAttributes.Identity("fake", "0", 0, Gid.UNKNOWN, false),
                                        new DeviceAttributes.ObjectLimits(1, 1, 1, 1, 1, 0, 0, 0, 0)),
                        "createProtectionDomain", unused -> domain,
                        "createCompletionQueue",
                                arguments -> stub(CompletionQueue.class, Map.of("lock", unused -> arguments[0]))));
        socket = new UdSocket(
                new CmContext(null, device, tasks, Settings.of(Map.of()), Log.QUIET), 1, 16, 4, message -> {});
        calls.clear();
    }

    @AfterMethod
    public void close() {
        stopped.complete(null);
        socket.forget(DOWN);
        socket.close();
    }

    private CompletableFuture<DeviceAddressHandle> resolve(FabricAddress peer) {
        if (peer.equals(UP)) {
            return CompletableFuture.completedFuture(() -> {});
        }
        slowHandles.add(new CompletableFuture<>());
        return slowHandles.get(slowHandles.size() - 1);
    }

    private long sent() {
        return calls.stream().filter("sent"::equals).count();
    }

    private void awaitReceives() {
        tasks.until(() -> calls.contains("QueuePair.submitReceives"));
    }

    @Test
    public void aHostThatIsDownHasOneResolutionAndHoldsUpNoOther() {
        for (int i = 0; i < 100_000; i++) {
            socket.send(DOWN, i % 100, MESSAGE);
        }
        socket.send(UP, 1, MESSAGE);
        assertEquals(sent(), 1);
        assertEquals(slowHandles.size(), 1);
    }

    @Test
    public void manyHostsThatAreDownHoldUpNoOther() {
        for (int i = 0; i < 10 * AddressHandleCache.MAX_WAITING_PER_PORT; i++) {
            socket.send(new FabricAddress(10 + i % 10, DOWN.gid()), 1, MESSAGE);
        }
        socket.send(UP, 1, MESSAGE);
        assertEquals(sent(), 1);
    }

    @Test
    public void resolutionsAreLimitedUntilSomeEnd() {
        for (int i = 0; i < 2 * AddressHandleCache.MAX_RESOLUTIONS; i++) {
            socket.send(new FabricAddress(10 + i, DOWN.gid()), 1, MESSAGE);
        }
        assertEquals(slowHandles.size(), AddressHandleCache.MAX_RESOLUTIONS);
        slowHandles.get(0).completeExceptionally(new DatException(ReturnType.INVALID_ADDRESS, "No route to host"));
        tasks.runAll();
        socket.send(UP, 1, MESSAGE);
        assertEquals(sent(), 1);
    }

    @Test
    public void theQueuePairsOfOneHostAreResolvedInTurn() {
        List.of(1, 2, 1).forEach(queuePair -> socket.send(DOWN, queuePair, MESSAGE));
        slowHandles.get(0).complete(() -> {});
        tasks.runAll();
        assertEquals(sent(), 2);
        slowHandles.get(1).complete(() -> {});
        tasks.runAll();
        assertEquals(sent(), 3);
    }

    @Test
    public void theCauseOfAFailedResolutionIsKeptUntilOneSucceeds() {
        socket.send(DOWN, 1, MESSAGE);
        slowHandles.get(0).completeExceptionally(new DatException(ReturnType.INVALID_ADDRESS, "No route to host"));
        tasks.runAll();
        socket.send(DOWN, 1, MESSAGE);
        assertTrue(socket.failure(DOWN).orElseThrow().contains("No route to host"));
        assertEquals(socket.failure(UP), Optional.empty());
        slowHandles.get(1).complete(() -> {});
        tasks.runAll();
        assertEquals(socket.failure(DOWN), Optional.empty());
        assertEquals(sent(), 1);
    }

    @Test
    public void aHandleThatComesAfterItsPeerWasForgottenIsClosed() {
        socket.send(DOWN, 1, MESSAGE);
        socket.forget(DOWN);
        slowHandles.get(0).complete(() -> calls.add("handle closed"));
        tasks.runAll();
        assertEquals(calls, List.of("handle closed"));
    }

    @Test(timeOut = 60_000)
    public void tasksRunWhileTheQueuePairStopsAndRestarts() {
        CompletableFuture<Void> mayRestart = new CompletableFuture<>();
        restart = () -> {
            tasks.execute(() -> mayRestart.complete(null));
            mayRestart.join();
        };
        spec.listener().broken("the link went down");
        tasks.runAll();
        socket.send(UP, 1, MESSAGE);
        assertEquals(calls, List.of("QueuePair.stop"));
        stopped.complete(null);
        awaitReceives();
        socket.send(UP, 1, MESSAGE);
        assertEquals(calls, List.of("QueuePair.stop", "restarted", "QueuePair.submitReceives", "sent"));
    }

    @Test
    public void aRestartThatFailsIsTriedAgain() {
        restart = () -> {
            restart = () -> {};
            throw new DatException(ReturnType.INSUFFICIENT_RESOURCES, "Cannot allocate memory");
        };
        stopped.complete(null);
        spec.listener().broken("the link went down");
        awaitReceives();
        socket.send(UP, 1, MESSAGE);
        assertEquals(sent(), 1);
    }

    @Test
    public void shuttingDownCallsNothingOfTheDevice() {
        socket.send(DOWN, 1, MESSAGE);
        socket.shutDown();
        assertEquals(calls, List.of());
        assertFalse(slowHandles.get(0).isDone());
    }
}
