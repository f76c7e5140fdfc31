package org.jdapl.tests.faults;

import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.Counter;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.core.memory.DatLmr;
import org.jdapl.internal.common.core.memory.ZoneContext;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Test;

/** The device is held up in a registration or a deregistration, and everything else on the adapter goes on. */
public final class SlowMemoryFaults extends FaultCase {
    @Test(dataProvider = "firstOfSharedMemory", groups = Groups.SMOKE)
    public void creatingARegionHoldsUpNothingElse(String entry) throws ReflectiveOperationException {
        try (TestEndpoint side = newTestEndpoint(entry, "local")) {
            Path file = side.newScratch().file("data", 100);
            ByteBuffer buffer = ByteBuffer.allocateDirect(100);
            RegistrationCache cache = side.zone().createRegistrationCache();
            AtomicReference<Gate> next = gateNextRegistration(side);
            for (Callable<LocalMemoryRegion> creation : List.<Callable<LocalMemoryRegion>>of(
                    () -> side.zone().allocate(100),
                    () -> side.zone().map(file),
                    () -> side.zone().register(buffer),
                    () -> cache.acquire(buffer, 0, 50),
                    () -> cache.acquire(buffer, 25, 75))) {
                Gate gate = new Gate();
                next.set(gate);
                assertEquals(gate.holdUp(creation, side, cache).length(), 100);
            }
        }
    }

    @Test(dataProvider = "firstOfSharedMemory", groups = Groups.SMOKE)
    public void closingARegionHoldsUpNothingElse(String entry) {
        try (TestEndpoint side = newTestEndpoint(entry, "local")) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(100);
            RegistrationCache other = side.zone().createRegistrationCache();
            LocalMemoryRegion plain = side.zone().allocate(100);
            gateClose(plain).holdUp(Executors.callable(plain::close), side, other);
            for (Consumer<RegistrationCache> closer : List.<Consumer<RegistrationCache>>of(
                    RegistrationCache::clear,
                    RegistrationCache::close,
                    cache -> cache.invalidate(buffer),
                    cache -> cache.acquire(buffer, 25, 50),
                    cache -> cache.acquire(buffer, 60, 10))) {
                RegistrationCache cache = side.zone()
                        .createRegistrationCache(
                                CacheOptions.builder().maxEntries(1).build());
                LocalMemoryRegion region = cache.acquire(buffer, 0, 50);
                cache.release(region);
                gateClose(region).holdUp(Executors.callable(() -> closer.accept(cache)), side, other);
                assertTrue(region.isClosed());
            }
        }
    }

    @Test(dataProvider = "firstOfSharedMemory", groups = Groups.SMOKE)
    public void missWaitsForAnotherOfTheSameRangeUntilItIsInterrupted(String entry)
            throws ReflectiveOperationException {
        try (TestEndpoint side = newTestEndpoint(entry, "local")) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(100);
            RegistrationCache cache = side.zone().createRegistrationCache();
            Gate gate = new Gate();
            gateNextRegistration(side).set(gate);
            Background<LocalMemoryRegion> first = Background.call(() -> cache.acquire(buffer, 0, 100));
            gate.awaitArrival();
            Background<LocalMemoryRegion> second = Background.asleepIn(() -> cache.acquire(buffer, 10, 10));
            Background<LocalMemoryRegion> third = Background.asleepIn(() -> cache.acquire(buffer, 20, 10));
            third.interrupt();
            assertRefused(ReturnType.ABORT, third::result, "interrupted");
            gate.open();
            assertSame(second.result(), first.result());
            assertEquals(cache.counters().get(Counter.REGISTRATIONS), 1);
        }
    }

    @Test(dataProvider = "firstOfSharedMemory", groups = Groups.SMOKE)
    public void invalidateWaitsForARegionThatAnotherThreadIsEvicting(String entry) {
        try (TestEndpoint side = newTestEndpoint(entry, "local")) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(100);
            RegistrationCache cache = side.zone().createRegistrationCache();
            LocalMemoryRegion region = cache.acquire(buffer, 0, 100);
            cache.release(region);
            Gate gate = gateClose(region);
            Background<Void> eviction = Background.run(cache::clear);
            gate.awaitArrival();
            Background<Boolean> invalidation = Background.asleepIn(() -> {
                cache.invalidate(buffer);
                return gate.opened.isDone();
            });
            gate.open();
            assertTrue(invalidation.result());
            eviction.result();
        }
    }

    /** One call that freed all the pages would hold the kernel's {@code mmap_lock} throughout. */
    @Test(dataProvider = "firstOfSharedMemory")
    public void pagesOfALargeRegionAreFreedInSlices(String entry) throws ReflectiveOperationException {
        Field binding = NativeLibraries.class.getDeclaredField("libc");
        binding.setAccessible(true);
        try (TestEndpoint side = newTestEndpoint(entry, "local")) {
            Libc real = Libc.get();
            for (Privilege privilege : List.of(Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE)) {
                DatLmr region = (DatLmr) side.zone().allocate(100 << 20, privilege);
                Map<Long, Long> slices = new ConcurrentHashMap<>();
                binding.set(
                        null,
                        Proxy.newProxyInstance(
                                Libc.class.getClassLoader(),
                                new Class<?>[] {Libc.class},
                                (proxy, method, arguments) -> {
                                    if (method.getName().equals("madvise")
                                            && (long) arguments[0] < region.address() + region.length()
                                            && (long) arguments[0] + (long) arguments[1] > region.address()) {
                                        slices.merge((long) arguments[0], (long) arguments[1], Math::max);
                                    }
                                    return method.invoke(real, arguments);
                                }));
                try {
                    region.close();
                } finally {
                    binding.set(null, real);
                }
                assertEquals(Collections.max(slices.values()), 16L << 20);
                assertTrue(
                        slices.values().stream().mapToLong(Long::longValue).sum() >= region.length(),
                        slices.toString());
            }
        }
    }

    /** Makes the zone's next registration wait at whichever gate is then in the returned reference. */
    private static AtomicReference<Gate> gateNextRegistration(TestEndpoint side) throws ReflectiveOperationException {
        AtomicReference<Gate> next = new AtomicReference<>();
        ZoneContext zone = ((DatLmr) side.memory()).zoneContext();
        ProtectionDomain real = zone.domain();
        Field domain = ZoneContext.class.getDeclaredField("domain");
        domain.setAccessible(true);
        domain.set(
                zone,
                Proxy.newProxyInstance(
                        ProtectionDomain.class.getClassLoader(),
                        new Class<?>[] {ProtectionDomain.class},
                        (proxy, method, arguments) -> {
                            Gate gate = method.getName().matches("allocate|register") ? next.getAndSet(null) : null;
                            if (gate != null) {
                                gate.close();
                            }
                            return method.invoke(real, arguments);
                        }));
        return next;
    }

    private static Gate gateClose(LocalMemoryRegion region) {
        Gate gate = new Gate();
        ((DatLmr) region).registration().setProxyRegistration(gate);
        return gate;
    }

    /** A thread that calls {@link #close} waits until the test opens the gate. */
    private static final class Gate implements Registration.ProxyRegistration {
        private final CompletableFuture<Void> reached = new CompletableFuture<>();
        private final CompletableFuture<Void> opened = new CompletableFuture<>();

        @Override
        public boolean usesBounceBuffer() {
            return false;
        }

        @Override
        public void close() {
            reached.complete(null);
            opened.join();
        }

        void awaitArrival() {
            until("the call has reached the device", reached::isDone);
        }

        void open() {
            opened.complete(null);
        }

        /** Runs a call up to this gate, and lets it finish once timers, counters and a cache have been seen to work. */
        <T> T holdUp(Callable<T> call, TestEndpoint side, RegistrationCache cache) {
            Background<T> held = Background.call(call);
            try {
                awaitArrival();
                Background.run(() -> {
                            TestEndpoint client = side.sibling();
                            client.endpoint()
                                    .connect(
                                            side.adapter().address(),
                                            side.servicePoint().qualifier(),
                                            Duration.ofMillis(1));
                            client.expectEnd(EventType.TIMED_OUT);
                            long misses = side.adapter().counters().get(Counter.CACHE_MISSES);
                            cache.acquire(ByteBuffer.allocateDirect(8), 0, 8).close();
                            assertEquals(side.adapter().counters().get(Counter.CACHE_MISSES), misses + 1);
                            side.zone().allocate(8).close();
                        })
                        .result();
                assertFalse(held.isDone());
            } finally {
                open();
            }
            return held.result();
        }
    }
}
