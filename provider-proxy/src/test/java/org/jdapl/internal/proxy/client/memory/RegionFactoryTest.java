package org.jdapl.internal.proxy.client.memory;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.buffer.NumaPolicy;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The steps of creating and freeing a region, with a fault injected into each. */
public final class RegionFactoryTest {
    private static final Set<Privilege> WRITABLE = Set.of(Privilege.LOCAL_WRITE);

    private final List<String> steps = new ArrayList<>();
    private String failing;
    private RegionFile file;
    private RegionFactory factory;

    @BeforeMethod
    public void createFactory() {
        steps.clear();
        failing = "";
        file = null;
        ProtectionDomain local = (ProtectionDomain) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ProtectionDomain.class},
                (self, method, arguments) -> registerLocally());
        factory = new RegionFactory(
                new FakeProxy(),
                1,
                local,
                length -> {
                    step("share");
                    file = RegionFile.create(length);
                    return file;
                },
                () -> {},
                Log.QUIET);
    }

    @DataProvider
    public Object[][] failures() {
        return new Object[][] {
            {false, "register", "register"},
            {false, "share", "register share deregister"},
            {false, "proxy", "register share proxy deregister"},
            {true, "share", "share"},
            {true, "register", "share register"},
            {true, "proxy", "share register proxy deregister"}
        };
    }

    @DataProvider
    public Object[][] frees() {
        return new Object[][] {{false, ""}, {false, "free"}, {true, ""}, {true, "free"}};
    }

    @Test(dataProvider = "failures")
    public void failureUndoesTheEarlierSteps(boolean allocated, String step, String expected) throws IOException {
        failing = step;
        assertEquals(expectThrows(DatException.class, () -> create(allocated)).getMessage(), step);
        assertEquals(String.join(" ", steps), expected);
        assertPagesAreGone();
    }

    @Test
    public void failureToSealUndoesTheProxysRegistrationToo() throws IOException {
        failing = "seal";
        assertThrows(DatException.class, () -> create(true));
        assertEquals(String.join(" ", steps), "share register proxy free deregister");
        assertPagesAreGone();
    }

    @Test(dataProvider = "frees")
    public void freeingGoesInReverseAndPastAFailure(boolean allocated, String step) throws IOException {
        Registration registration = create(allocated);
        assertEquals(ProxyRegion.of(registration).id(), 42);
        assertTrue(isMapped());
        steps.clear();
        failing = step;
        registration.close(this);
        assertEquals(steps, List.of("free", "deregister"));
        if (allocated) {
            file.mapping().unmap();
        }
        assertPagesAreGone();
    }

    @Test
    public void failureToFreeTheBounceBufferLeavesNoLocalRegistration() {
        factory =
                new RegionFactory(factory.rpc(), 1, factory.local(), factory.files(), () -> step("unshare"), Log.QUIET);
        Registration registration = create(false);
        failing = "unshare";
        registration.close(this);
        assertEquals(steps.get(steps.size() - 1), "deregister");
        file.mapping().unmap();
    }

    private Registration create(boolean allocated) {
        return allocated
                ? factory.allocate(100, WRITABLE, NumaPolicy.NONE).registration()
                : factory.registerWithBounceBuffer(4096, 100, WRITABLE);
    }

    private void assertPagesAreGone() throws IOException {
        assertTrue(file == null || (file.descriptor().number() < 0 && !isMapped()));
    }

    private boolean isMapped() throws IOException {
        String start = Long.toHexString(file.mapping().address()) + "-";
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .anyMatch(line -> line.startsWith(start) && line.contains("jdapl-region"));
    }

    private void step(String name) {
        steps.add(name);
        if (name.equals(failing)) {
            throw new DatException(ReturnType.INSUFFICIENT_RESOURCES, name);
        }
    }

    private Registration registerLocally() {
        step("register");
        return new Registration(4096, 100) {
            @Override
            public int remoteKey() {
                return 1;
            }

            @Override
            protected void release(Object memory) {
                step("deregister");
            }
        };
    }

    private final class FakeProxy implements ProxyRpc {
        @Override
        public Envelope exchange(Record request, FileDescriptor pages) {
            step("proxy");
            if (failing.equals("seal")) {
                Memfd.finishSealing(pages, false);
            }
            return new Envelope(new Created(42), null);
        }

        @Override
        public void callQuietly(Record request) {
            assertEquals(request, new Free(42));
            step("free");
        }

        @Override
        public boolean isLost() {
            return false;
        }
    }
}
