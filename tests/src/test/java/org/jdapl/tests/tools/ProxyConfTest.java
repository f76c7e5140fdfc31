package org.jdapl.tests.tools;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.jdapl.tests.support.ByteFuzzer;
import org.jdapl.tests.support.Groups;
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
            "max_clients 7\n  max_clients: 007 # enough\nsocket_mode \"660\""
        };
    }

    @DataProvider
    public Object[][] faults() {
        return new Object[][] {
            {"socket_mode 0680", "octal"},
            {"max_clients", "a whole number"},
            {"client_max_pinned_mb 4X", "'4X'"},
            {"max_clients 0", "at least 1"},
            {"client_max_pinned_mb -1", "at least 1"},
            {"mcm_op_poll perhaps", "yes or no"},
            {"mcm_depth 1,000", "a whole number"},
            {"socket_path '/run/proxy.sock", "quotes at both ends"},
            {"= 7", "a name and a value"}
        };
    }

    @DataProvider
    public Object[][] values() {
        return new Object[][] {
            {"mcm_op_poll No", "mcm_op_poll 0", ""},
            {"mcm_counters 2", "mcm_counters 1", ""},
            {"buffer_segment_size=64K;", "buffer_segment_size 65536", ""},
            {"client_max_pinned_mb 8G ; half", "client_max_pinned_mb 8192", ""},
            {"mcm-req-timeout-ms: '4s' // as in C", "mcm_req_timeout_ms 4000", ""},
            {"mcm_depth 0400#ten", "mcm_depth 400", ""},
            {"log_level 0xffffffff", "log_level 4294967295", ":1: log_level has bits above 0x2"},
            {"max_message_mb 4096", "max_message_mb 2048", ":1: max_message_mb is '4096', and is capped at 2048"},
            {"log_level 002", "log_level 2", ""},
            {"log_level 010", "log_level 10", "bits above 0x2"},
            {"mcm_retry_count 0", "mcm_retry_count 1", "is raised to 1"},
            {"mcm_depth 300 entries or so", "mcm_depth 300", "is read as 300"},
            {"mcm_op_poll", "mcm_op_poll 1", "has no value"},
            {"max_message_mb 1 gigabyte", "max_message_mb 1024", ""},
            {"buffer_segment_size -1", "buffer_segment_size 1024", "is raised to 1024"},
            {"mcm_req_timeout_ms -1", "mcm_req_timeout_ms 1", "is raised to 1"},
            {"socket_path /o'brien/p # it's mine", "socket_path /o'brien/p", "JDAPL_PROXY_SOCKET"},
            {"[proxy]\nmax_clients 3", "max_clients 3", "no sections"},
            {
                "max_clients 3\nmax_clients 4",
                "max_clients 4",
                ":2: max_clients is given again, and replaces the value on line 1"
            },
            {"socket_group rdma", "socket_group rdma", "because socket_mode gives the group no write permission"},
            {"socket_path \"/run/a #b\" # c", "socket_path /run/a #b", "no effect, since JDAPL_PROXY_SOCKET is set"},
            {"socket_path ~/p.sock", "socket_path " + Path.of(System.getenv("HOME"), "p.sock"), "JDAPL_PROXY_SOCKET"},
        };
    }

    @Test(dataProvider = "values")
    public void valueIsReadAsMeantOrWithANotice(String text, String read, String notice) throws IOException {
        try (ProxyRig rig = new ProxyRig(text);
                ToolThread run = check(rig)) {
            Tool.assertContains(run.succeeds(), read + "\n");
            Tool.assertContains(run.err(), notice);
            assertEquals(run.err().lines().count(), notice.isEmpty() ? 0 : 1, run.err());
        }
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
            Tool.assertContains(run.err(), "the most similar name is socket_mode\n");
            assertEquals(run.err().lines().count(), 2);
        }
    }

    @Test
    public void misspeltOptionOfCIsNotTakenForAnUnrelatedOne() throws IOException {
        try (ProxyRig rig = new ProxyRig("bufer_pool_mb 64");
                ToolThread run = check(rig)) {
            run.succeeds();
            Tool.assertContains(run.err(), "the most similar name is buffer_pool_mb, which has no effect here\n");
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
        return new ToolThread("proxy -P --check --config " + rig.options);
    }

    @Test(groups = Groups.SLOW)
    public void theFileMayBeAPipe() throws IOException {
        try (Tool check = new Tool("proxy --check --config /dev/stdin").feed("max_clients 7\n")) {
            Tool.assertContains(check.succeeds(), "max_clients 7\n");
        }
    }
}
