package org.jdapl.tests.guest;

import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Properties;
import jnr.ffi.LibraryLoader;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;

/** Cases that each choose the card which the driver shim imitates. They run under {@code tests/verbs --card=...}. */
public abstract class CardCase {
    static final String SCM = "ofa-v2-rxe0-1s";
    static final String CMA = "ofa-v2-eth0";
    static final String UCM = "ofa-v2-rxe0-1u";
    static final String MCM = "ofa-v2-rxe0-1m";

    static Shim shim;

    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private Properties properties;

    /** The functions that tests/cards exports for tests. */
    public interface Shim {
        int card_select(String profile);

        long card_observed(String what);

        void card_die(int removed);

        void card_break_queue_pair(int number);

        void card_set_partitions(int second, int third);

        void card_hide_gid_table(int hidden);

        void card_hide_symbol(String name);

        int card_create_dma_buf(long size);

        long card_peer_address(int descriptor);
    }

    @DataProvider
    public static Object[] managers() {
        return new Object[] {SCM, CMA, UCM, MCM};
    }

    @BeforeMethod
    public final void findShim() {
        assertNotNull(System.getenv("JDAPL_TEST_CARD"), "the driver shim is not loaded; give tests/verbs --card=mlx5");
        if (shim == null) {
            shim = loadShim();
        }
        properties = (Properties) System.getProperties().clone();
    }

    @AfterMethod(alwaysRun = true)
    public final void restore() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
        System.setProperties(properties);
        imitate(System.getenv("JDAPL_TEST_CARD"));
    }

    static Shim loadShim() {
        return LibraryLoader.create(Shim.class).failImmediately().load(System.getenv("LD_PRELOAD"));
    }

    /** Chooses the card of the adapters that are opened from now on. */
    static void imitate(String profile) {
        assertEquals(shim.card_select(profile), 0, "the shim has no profile " + profile);
    }

    final TestEndpoint open(String entry) {
        return open(entry, Map.of());
    }

    /** Returns a test endpoint on a new adapter, which is opened with some system properties. */
    final TestEndpoint open(String entry, Map<String, String> settings) {
        InterfaceAdapter adapter = own(SharedAdapters.open(entry, settings));
        return own(new TestEndpoint(adapter));
    }

    final <T extends AutoCloseable> T own(T object) {
        open.push(object);
        return object;
    }

    /** Asserts that a message gets from one connected endpoint to the other, with no other event before it. */
    static void assertCarries(TestEndpoint sender, TestEndpoint receiver, int size) {
        Contents.write(sender.memory(), 0, size, size);
        receiver.receive(size, 771);
        sender.send(size, 772);
        sender.expectSuccess(SEND, 772, size);
        receiver.expectSuccess(RECEIVE, 771, size);
        Contents.assertHolds(receiver.memory(), 0, size, size);
    }
}
