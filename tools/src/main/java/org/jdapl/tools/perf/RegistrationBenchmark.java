package org.jdapl.tools.perf;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.Counter;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.perf.workload.PerfConfig;
import org.jdapl.tools.perf.workload.TestKind;
import org.jdapl.tools.perf.workload.Workload;
import org.jspecify.annotations.Nullable;

/**
 * Registers and deregisters buffers, or acquires and releases them in a registration cache that holds them all. The
 * buffers are used in a shuffled order.
 */
final class RegistrationBenchmark extends BenchmarkRunner {
    private final ProtectionZone zone;
    private final @Nullable RegistrationCache cache;
    private final ByteBuffer[] buffers;
    private final JvmMeter meter = new JvmMeter(() -> 0);
    private int size;
    private int next;

    RegistrationBenchmark(InterfaceAdapter adapter, PerfConfig config, int count) {
        super(config);
        zone = adapter.createProtectionZone();
        cache = config.test() == TestKind.REGISTER
                ? null
                : zone.createRegistrationCache(CacheOptions.builder()
                        .maxEntries(count)
                        .maxBytes(Long.MAX_VALUE)
                        .build());
        buffers = new ByteBuffer[count];
        try {
            Arrays.setAll(buffers, i -> ByteBuffer.allocateDirect(config.largestSize()));
        } catch (OutOfMemoryError e) {
            throw new CommandException(count + " buffers of " + config.largestSize()
                    + " bytes do not fit in direct memory (" + e.getMessage() + "); lower --buffers or --size");
        }
        Collections.shuffle(Arrays.asList(buffers), new Random(1));
    }

    @Override
    Outcome pass(int size, long steps, boolean timeEachStep) {
        if (size != this.size) {
            useSize(size);
        }
        meter.start();
        long start = System.nanoTime();
        // Short chunks avoid on-stack replacement during the measurement, as in Workload.
        for (long left = steps; left > 0; left -= Workload.CHUNK) {
            runChunk((int) Math.min(left, Workload.CHUNK), timeEachStep);
        }
        long nanos = System.nanoTime() - start;
        return new Outcome(nanos, meter.stop(), meter.compilationMillis());
    }

    private void useSize(int newSize) {
        size = newSize;
        for (ByteBuffer buffer : buffers) {
            buffer.limit(size);
        }
        if (cache != null) {
            cache.clear();
            runChunk(buffers.length, false);
            long held = cache.counters().get(Counter.REGISTRATIONS)
                    - cache.counters().get(Counter.DEREGISTRATIONS);
            if (held < buffers.length) {
                throw new CommandException("the cache holds " + held + " of the " + buffers.length
                        + " buffers, so the test would measure cache misses"
                        + Settings.current()
                                .text(Setting.JDAPL_REG_METHODS)
                                .map(methods -> "; JDAPL_REG_METHODS is " + methods)
                                .orElse(""));
            }
        }
    }

    private void runChunk(int count, boolean timeEachStep) {
        long before = timeEachStep ? System.nanoTime() : 0;
        for (int i = 0; i < count; i++) {
            ByteBuffer buffer = buffers[next];
            next = next + 1 == buffers.length ? 0 : next + 1;
            if (cache == null) {
                zone.register(buffer, Privilege.LOCAL_WRITE).close();
            } else {
                cache.release(cache.acquire(buffer, 0, size));
            }
            before = timeEachStep ? stepEnded(before) : 0;
        }
    }
}
