package org.jdapl.tests.conformance;

import static org.jdapl.tests.support.Waiting.TIMEOUT;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.IHookCallBack;
import org.testng.IHookable;
import org.testng.ITest;
import org.testng.ITestResult;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;

/**
 * What all cases share: the entry under test, a new {@link TestEndpoint} for each case, and a deadline. Setting up
 * counts as a part of the case, so that a failure there fails that case and skips no other.
 */
public abstract class ConformanceCase implements IHookable, ITest {
    protected static final long MIB = 1 << 20;

    protected final String entry;
    protected TestEndpoint local;

    private String caseName;

    protected ConformanceCase(String entry) {
        this.entry = entry;
    }

    /** Returns the entries under test. */
    @DataProvider
    public static Object[] entries() {
        return Entries.all();
    }

    /** Returns one entry for each device and locality, for cases in which the connection manager plays no part. */
    @DataProvider
    public static Object[] devices() {
        return Entries.onePerDevice();
    }

    /** Returns one entry for each device that is used without the proxy. */
    @DataProvider
    public static Object[] ownDevices() {
        return Stream.of(devices())
                .filter(entry -> !Entries.isProxied((String) entry))
                .toArray();
    }

    /** Returns the entries whose device is scif0. */
    @DataProvider
    public static Object[] scifEntries() {
        return Arrays.stream(entries())
                .filter(entry -> entry.toString().contains("scif0"))
                .toArray();
    }

    @DataProvider
    public static Object[] memoryKinds() {
        return MemoryKind.values();
    }

    @DataProvider
    public static Object[] transfers() {
        return Transfer.values();
    }

    /** Returns each value of one list paired with each of another. */
    protected static Object[][] combinations(Object[] firsts, Object[] seconds) {
        return Arrays.stream(firsts)
                .flatMap(first -> Arrays.stream(seconds).map(second -> new Object[] {first, second}))
                .toArray(Object[][]::new);
    }

    /** Creates the other end, and returns it for closing. */
    protected abstract AutoCloseable openOtherEnd();

    /** Without alwaysRun, TestNG leaves this out when a group is selected. */
    @BeforeMethod(alwaysRun = true)
    public final void nameCase(Method method) {
        caseName = method.getName() + "[" + this + "]";
    }

    @Override
    public final String getTestName() {
        return caseName;
    }

    @Override
    public final void run(IHookCallBack body, ITestResult result) {
        Background.call(() -> {
                    try (TestEndpoint testEndpoint = SharedAdapters.newTestEndpoint(entry, "local");
                            AutoCloseable unused = openOtherEnd()) {
                        local = testEndpoint;
                        body.runTestMethod(result);
                    }
                    return null;
                })
                .result(TIMEOUT.multipliedBy(5));
    }

    @Override
    public String toString() {
        return entry;
    }

    protected final AdapterAttributes attributes() {
        return local.adapter().attributes();
    }

    /** Returns the adapter's largest transfer, or {@code jdapl.test.largest}, which an emulated machine needs. */
    protected final long largestSize() {
        return Math.min(attributes().maxTransferSize(), Long.getLong("jdapl.test.largest", Long.MAX_VALUE));
    }

    /** Returns a size that no device moves in one step, and that is far more than the ring of scif0. */
    protected final long largeSize() {
        return Math.min(16 * MIB, largestSize() / 8);
    }

    /** Skips the case if the adapter lacks a capability, and is not expected to have it. */
    protected final void require(Capability capability) {
        Capabilities.require(local, capability);
    }

    /** Posts sends and then their receives, or the other way round on an adapter whose sends cannot wait. */
    protected final void sendThenReceive(Runnable sends, Runnable receives) {
        (local.sendsWait() ? List.of(sends, receives) : List.of(receives, sends)).forEach(Runnable::run);
    }

    /** Skips the case if the adapter declares that peers cannot reach a kind of memory. */
    protected final void requireAsTarget(MemoryKind kind) {
        if (kind != MemoryKind.ALLOCATED) {
            require(Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        }
    }

    /** Skips the case if the adapter declares that it cannot do a transfer. */
    protected final void require(Transfer transfer) {
        transfer.capability().ifPresent(this::require);
    }
}
