package org.jdapl.internal.common.core.memory;

import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_ATOMIC;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.NumaPolicy;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.Topology;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The choice of method, and chunks that fail. The domain only notes what it is asked for. */
public final class RegistrationPolicyTest {
    private static final Set<Capability> NONE = Set.of();
    private static final Set<Capability> EXPLICIT = Set.of(Capability.ON_DEMAND_PAGING);
    private static final Set<Capability> BOTH =
            Set.of(Capability.ON_DEMAND_PAGING, Capability.IMPLICIT_ON_DEMAND_PAGING);
    private static final int CHUNK = 64 << 10;

    @DataProvider
    public static Object[][] choices() {
        String odp = "JDAPL_REG_METHODS=odp,direct JDAPL_ODP_MAX_SIZE=1k";
        return new Object[][] {
            {"", BOTH, 10, LOCAL_WRITE, "cache", "register"},
            {"JDAPL_REG_METHODS=Direct,odp", BOTH, 10, LOCAL_WRITE, "direct", "register"},
            {odp, NONE, 10, LOCAL_WRITE, "direct", "register"},
            {"JDAPL_REG_METHODS=on-demand,rcache", NONE, 10, LOCAL_WRITE, "cache", "register"},
            {odp, EXPLICIT, 1024, LOCAL_WRITE, "odp-explicit", "registerOnDemand false"},
            {odp, EXPLICIT, 1025, LOCAL_WRITE, "odp-explicit", "register"},
            {odp, BOTH, 1025, LOCAL_WRITE, "odp-implicit", "registerImplicitly false"},
            {odp + " JDAPL_ODP_PREFETCH=1", BOTH, 10, LOCAL_WRITE, "odp-implicit", "registerImplicitly true"},
            {odp + " JDAPL_ODP_PREFETCH=1", BOTH, 10, REMOTE_READ, "odp-implicit", "registerOnDemand true"},
            {odp + " JDAPL_ODP_IMPLICIT=0", BOTH, 10, LOCAL_WRITE, "odp-explicit", "registerOnDemand false"},
            {odp, BOTH, 10, REMOTE_ATOMIC, "odp-implicit", "register"}
        };
    }

    @Test(dataProvider = "choices")
    public void firstMethodThatTakesTheMemoryServes(
            String settings, Set<Capability> device, int length, Privilege privilege, String method, String call) {
        RegistrationPolicy policy = policy(settings, device);
        Recorder recorder = new Recorder(-1);
        policy.register(recorder.domain, 4096, length, Set.of(privilege));
        assertEquals(policy.method(), method);
        assertEquals(recorder.calls, List.of(call));
    }

    @Test
    public void onDemandAloneRejectsWhatItCannotDo() {
        assertMentions(() -> policy("JDAPL_REG_METHODS=odp", NONE), "no on-demand paging");
        assertMentions(
                () -> policy("JDAPL_REG_METHODS=odp", EXPLICIT)
                        .register(new Recorder(-1).domain, 0, 1L << 30, Set.of()),
                "JDAPL_ODP_MAX_SIZE");
    }

    @DataProvider
    public static Object[] badSettings() {
        return new Object[] {
            "JDAPL_REG_METHODS=cache,",
            "JDAPL_CHUNK_SIZE=96K",
            "JDAPL_CHUNK_SIZE=4K",
            "JDAPL_CHUNK_SIZE=0",
            "JDAPL_CHUNK_THRESHOLD=-1",
            "JDAPL_CHUNK_THRESHOLD=9999999999T",
            "JDAPL_ODP_MAX_SIZE=1,5G",
            "JDAPL_CHUNK_BIND=maybe"
        };
    }

    @Test(dataProvider = "badSettings")
    public void badSettingIsNamed(String setting) {
        assertMentions(() -> policy(setting, BOTH), setting.substring(0, setting.indexOf('=')));
    }

    @Test
    public void chunksCoverTheRangeOnceAndAreMadeAndFreedOnSeveralThreads() {
        Recorder recorder = new Recorder(-1);
        RegistrationPolicy policy = policy("JDAPL_CHUNK_THRESHOLD=128KiB JDAPL_CHUNK_SIZE=64KB", NONE);
        assertFalse(policy.isChunked(2 * CHUNK));
        Registration whole = policy.register(recorder.domain, 2 * CHUNK - 10, 2 * CHUNK + 30, Set.of());
        assertEquals(
                recorder.open,
                Map.of(2L * CHUNK - 10, 10L, 2L * CHUNK, (long) CHUNK, 3L * CHUNK, (long) CHUNK, 4L * CHUNK, 20L));
        int threads = Math.min(4, Runtime.getRuntime().availableProcessors());
        assertEquals(recorder.threads.size(), threads);
        whole.close(this);
        assertEquals(recorder.open, Map.of());
        assertEquals(recorder.threads.size(), 2 * threads);
    }

    @Test
    public void failureOfAnyChunkFreesTheOthers() {
        for (int failing = 0; failing < 8; failing++) {
            Recorder recorder = new Recorder((long) failing * CHUNK);
            assertMentions(
                    () -> policy("JDAPL_CHUNK_THRESHOLD=0 JDAPL_CHUNK_SIZE=64K", NONE)
                            .register(recorder.domain, 0, 8 * CHUNK, Set.of()),
                    "injected");
            assertEquals(recorder.open, Map.of());
        }
    }

    @Test
    public void boundThreadsHaveACpuEach() {
        Set<String> lists = ConcurrentHashMap.newKeySet();
        int cpus = Runtime.getRuntime().availableProcessors();
        new ParallelRegistrar(true)
                .run(
                        cpus,
                        job -> lists.add(Topology.HERE
                                .find("proc/thread-self/status", "Cpus_allowed_list:\\s*(\\d+)\\n")
                                .orElseThrow()));
        assertEquals(lists.size(), cpus);
    }

    private static RegistrationPolicy policy(String settings, Set<Capability> device) {
        Map<String, String> values = new HashMap<>();
        Pattern.compile("(\\w+)=(\\S+)")
                .matcher(settings)
                .results()
                .forEach(pair -> values.put(pair.group(1), pair.group(2)));
        return new RegistrationPolicy(Settings.of(values), device, true, NumaPolicy.NONE);
    }

    private static void assertMentions(ThrowingRunnable call, String cause) {
        String message = expectThrows(DatException.class, call).getMessage();
        assertTrue(message.contains(cause), message);
    }

    private static final class Recorder {
        final List<String> calls = new CopyOnWriteArrayList<>();
        final Map<Long, Long> open = new ConcurrentHashMap<>();
        final Set<Thread> threads = ConcurrentHashMap.newKeySet();
        final ProtectionDomain domain;

        Recorder(long failingAddress) {
            domain = (ProtectionDomain) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {ProtectionDomain.class},
                    (proxy, method, arguments) -> {
                        calls.add(method.getName() + (arguments.length > 3 ? " " + arguments[3] : ""));
                        if (arguments[0].equals(failingAddress)) {
                            throw new DatException(ReturnType.INSUFFICIENT_RESOURCES, "injected");
                        }
                        return register((Long) arguments[0], (Long) arguments[1]);
                    });
        }

        private Registration register(long address, long length) {
            threads.add(Thread.currentThread());
            open.put(address, length);
            return new Registration(address, length) {
                @Override
                public int remoteKey() {
                    return 1;
                }

                @Override
                protected void release(Object memory) {
                    threads.add(Thread.currentThread());
                    open.remove(address);
                }
            };
        }
    }
}
