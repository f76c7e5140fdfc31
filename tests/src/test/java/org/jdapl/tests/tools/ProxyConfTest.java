package org.jdapl.tests.tools;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.jdapl.tests.support.ByteFuzzer;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** How {@code mpxyd.conf} is read. */
public final class ProxyConfTest {
    @DataProvider
    public Object[] spellings() {
        return new Object[] {
            "max_clients 7\nsocket_mode 660\n",
            "\ufeffMAX_CLIENTS\t7\r\nsocket_mode = 0660\r\n",
            "max_clients 1\n  max_clients: 007 # enough\nsocket_mode \"660\""
        };
    }

    @DataProvider
    public Object[][] faults() {
        return new Object[][] {
            {"socket_mode 0680", "octal"},
            {"max_clients", "a whole number"},
            {"client_max_pinned_mb 4G", "\"4G\""},
            {"mcm_op_poll yes", "0 or 1"},
            {"[proxy]", "a name and a value"}
        };
    }

    @Test(dataProvider = "spellings")
    public void readsWhatPeopleType(String text) throws IOException {
        try (ProxyRig rig = new ProxyRig(text);
                ToolThread run = check(rig)) {
            Tool.assertContains(run.succeeds(), "max_clients 7\n");
            Tool.assertContains(run.out(), "socket_mode 0660\n");
            assertEquals(run.err(), "");
        }
    }

    @Test(dataProvider = "faults")
    public void badValueStopsItWithFileAndLine(String line, String explanation) throws IOException {
        try (ProxyRig rig = new ProxyRig("# options", line);
                ToolThread run = check(rig)) {
            run.failsWith(rig.options + ":2: ");
            run.failsWith(explanation);
        }
    }

    @Test
    public void optionsOfCAloneGetOneNoticeAndAMisspeltOneItsOwn() throws IOException {
        try (ProxyRig rig = new ProxyRig("mcm_affinity 1", "buffer_pool_mb 32", "mcm_depth 400", "socket_mod 0666");
                ToolThread run = check(rig)) {
            Tool.assertContains(run.succeeds(), "mcm_depth 400\n");
            Tool.assertContains(run.err(), "no effect here: mcm_affinity, buffer_pool_mb\n");
            Tool.assertContains(run.err(), "the nearest is socket_mode\n");
            assertEquals(run.err().lines().count(), 2);
        }
    }

    @Test
    public void shippedFileHasTheDefaults() throws IOException {
        try (ProxyRig rig = new ProxyRig();
                ToolThread empty = check(rig);
                ToolThread shipped = new ToolThread("proxy --check --config ../conf/mpxyd.conf")) {
            assertEquals(shipped.succeeds(), empty.succeeds());
            assertEquals(shipped.err(), "");
        }
    }

    @Test
    public void damagedFileIsReadOrRefusedWithItsName() throws IOException {
        byte[] good = "max_clients 7\nsocket_mode 0660 # all\nclient_max_pinned_mb = 64\nmcm_op_poll 1\nmcm_depth 5\n"
                .getBytes(StandardCharsets.UTF_8);
        Random random = new Random(1);
        Set<Integer> outcomes = new HashSet<>();
        try (ProxyRig rig = new ProxyRig()) {
            for (int i = 0; i < TestScale.of(0, 150, 5000); i++) {
                Files.write(rig.options, ByteFuzzer.mutate(good, random));
                try (ToolThread run = check(rig)) {
                    outcomes.add(run.awaitEnd());
                    if (run.awaitEnd() != 0) {
                        run.failsWith(rig.options.toString());
                    }
                }
            }
        }
        assertEquals(outcomes, Set.of(0, 1));
    }

    @Test
    public void missingFileIsAnError() {
        try (ToolThread run = new ToolThread("proxy --config /no/such/mpxyd.conf")) {
            run.failsWith("/no/such/mpxyd.conf");
        }
    }

    private static ToolThread check(ProxyRig rig) {
        return new ToolThread("proxy --check --config " + rig.options);
    }
}
