package org.jdapl.tools.doctor;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.registry.Registry;
import org.jdapl.tools.doctor.LoopbackCheck.Failed;
import org.jdapl.tools.doctor.LoopbackCheck.Passed;
import org.jdapl.tools.doctor.LoopbackCheck.Step;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class CheckRunnerTest {
    private static final String SCIF = line("scif", "mcm", "scif0 1");

    private FakeHost host;

    @BeforeMethod
    public void makeHost() throws IOException {
        host = new FakeHost();
    }

    @AfterMethod
    public void deleteHost() {
        host.close();
    }

    @Test
    public void absentDevicesTakeOneLine() throws InterruptedException {
        String conf = SCIF
                + line("a", "scm", "mlx4_0 1")
                + line("b", "ucm", "mlx4_0 2")
                + line("c", "fa", "ib0 0")
                + line("old", "scm", "mlx4_0 1").replace("u2.0", "u1.2");
        expect(
                check(conf, null),
                "scif: connected",
                "3 entries for devices, ports or interfaces that this machine does not have: mlx4_0, ib0\n",
                "1 entry for other versions",
                "Healthy: 0 problems, 0 warnings");
    }

    @Test
    public void aMalformedLineIsAProblemUnlessAnotherEntryIsAskedFor() throws InterruptedException {
        String conf = SCIF + line("bad", "scm", "scif0 1").replace("nonthreadsafe", "sometimes");
        expect(check(conf, null), "dat.conf:2: field 3", "Not healthy: 1 problem,");
        expect(check(conf, "scif"), "dat.conf:2: field 3", "Healthy: 0 problems, 1 warning");
        expect(check(conf, "bad"), "its line is malformed", "Not healthy");
    }

    @Test
    public void aFileWithNothingUsableIsAProblem() throws InterruptedException {
        host.iwarp();
        expect(
                check(line("a", "scm", "mlx4_0 1"), null),
                "none can be used",
                "cxgb4_0: no entry names",
                "--generate",
                "Not healthy");
    }

    @Test
    public void oneEntryFailsIfItIsUnusable() throws InterruptedException {
        String conf =
                line("port", "mcm", "scif0 9") + line("far", "fa", "far.invalid 0") + line("own", "fa", "node1 0");
        expect(check(conf, "port"), "no port 9", "Not healthy");
        expect(check(conf, "'port'\r"), "no port 9", "Not healthy");
        expect(check(conf, "prot"), "no entry named", "Not healthy");
        expect(check(conf, "far"), "'far.invalid' is not a network interface", "Not healthy");
        expect(check(conf, "own"), "does not resolve host names", "Not healthy");
    }

    @DataProvider
    public Object[][] entryDevices() {
        return new Object[][] {
            {"scm", "mlx5_0 1", EntryDevice.State.PORT_DOWN},
            {"ucm", "mlx5_0 0x2", EntryDevice.State.PRESENT},
            {"scm", "mlx5_0:1", EntryDevice.State.PORT_DOWN},
            {"mcm", "mlx4_0/1", EntryDevice.State.ABSENT},
            {"mcm", "mlx5_0 3", EntryDevice.State.ABSENT},
            {"fa", "ib0 0", EntryDevice.State.PORT_DOWN},
            {"fa", "ib1 0", EntryDevice.State.NO_ADDRESS},
            {"fa", "eth2 0", EntryDevice.State.PRESENT},
            {"fa", "192.0.2.1 0", EntryDevice.State.PRESENT},
            {"fa", "192.0.2.2 0", EntryDevice.State.ABSENT},
            {"fa", "eth2.7 0", EntryDevice.State.PRESENT},
            {"fa", "[2001:DB8:0::1] 0", EntryDevice.State.PRESENT},
            {"fa", "2001:db8::2 0", EntryDevice.State.ABSENT},
            {"fa", "fe80::1%7 0", EntryDevice.State.PRESENT},
            {"fa", "fe80::1%8 0", EntryDevice.State.ABSENT},
            {"fa", "::ffff:192.0.2.1 0", EntryDevice.State.PRESENT},
            {"fa", "far.invalid 0", EntryDevice.State.ABSENT},
            {"fa", "node1 0", EntryDevice.State.HOST_NAME},
        };
    }

    @Test(dataProvider = "entryDevices")
    public void anEntryIsMatchedToItsPort(String library, String parameters, EntryDevice.State state) {
        host.infiniBand().roce().addresses.put("eth2", List.of("192.0.2.1"));
        host.addresses.put("eth2.7", List.of("2001:db8::1", "fe80::1%7"));
        host.addresses.put("ib1", List.of("fe80::2%5"));
        Registry registry = registry(line("name", library, parameters));
        assertEquals(
                EntryDevice.of(registry.entries().get(0), host, host.devices()).state(), state);
    }

    @Test
    public void anEntryThatNeedsIpv6SaysWhenItIsOff() throws InterruptedException {
        host.roce().hasIpv6 = false;
        String conf = line("address", "fa", "2001:db8::1 0") + line("interface", "fa", "eth2 0");
        expect(check(conf, "address"), "2001:db8::1 is an IPv6 address, but IPv6 is off", "Not healthy");
        expect(check(conf, "interface"), "cma needs one; IPv6 is off", "Not healthy");
    }

    @Test
    public void aClientOfTheProxyNeedsNoDevice() throws InterruptedException {
        host.roce().delete("dev");
        String conf =
                line("here", "mcm", "mlx5_1 1") + line("there", "mcm", "mlx5_9 1") + line("none", "scm", "mlx4_0 1");
        LoopbackCheck proxied =
                name -> name.equals("none") ? new Failed(Step.OPEN, "no device", null) : new Passed("MFO", false);
        expect(
                check(conf, null, proxied, true),
                "here: connected",
                "there: connected; sent, wrote and read 131072 bytes each, and verified the data, through the proxy with the locality MFO",
                "does not have: mlx4_0\n",
                "Healthy: 0 problems, 0 warnings");
        expect(check(conf, "here", proxied, true), "the proxy opens the devices", "Healthy: 0 problems");
    }

    @Test
    public void anEntryThatAsksForTheProxyIsTriedWithoutItsDevice() throws InterruptedException {
        String conf = line("far", "scm", "mlx4_0 1").replace("\"\"", "\"Proxy\"");
        LoopbackCheck noProxy = name -> new Failed(Step.OPEN, "no proxy is running", ReturnType.PROVIDER_NOT_FOUND);
        expect(check(conf, null, noProxy, false), "PROBLEM  far: opening the entry: no proxy is running");
        expect(check(conf.replace("Proxy", "proxy=no"), null, noProxy, false), "does not have: mlx4_0\n");
    }

    @Test
    public void anAddressThatNoOtherHostReachesIsAWarning() throws InterruptedException {
        host.roce();
        expect(
                check(line("card", "scm", "mlx5_1 1"), "card", name -> new Passed("HST", true), false),
                "no other host can connect",
                "fix: set DAPL_SCM_NETDEV");
    }

    @Test
    public void anEntryThatItsCardCannotServeIsToBeDeleted() throws InterruptedException {
        LoopbackCheck refused = name -> new Failed(Step.OPEN, "no datagrams", ReturnType.MODEL_NOT_SUPPORTED);
        expect(check(SCIF, null, refused, false), "no datagrams", "fix: use another entry, and delete this one from");
    }

    @Test
    public void theFixForSeveralEntriesNamesTheLineOfEach() throws InterruptedException {
        String conf = SCIF + line("second", "ucm", "scif0 1");
        LoopbackCheck refused = name -> new Failed(Step.OPEN, "no datagrams", ReturnType.MODEL_NOT_SUPPORTED);
        expect(check(conf, null, refused, false), "delete these from", "dat.conf:1, ", "dat.conf:2\n");
        LoopbackCheck broken = name -> new Failed(Step.OPEN, "no room", ReturnType.INSUFFICIENT_RESOURCES);
        expect(check(conf, null, broken, false), "the entries are at", "dat.conf:1, ", "dat.conf:2\n");
    }

    @Test
    public void aFailedConnectIsNotBlamedOnTheNetwork() throws InterruptedException {
        String report = check(SCIF, null, name -> new Failed(Step.CONNECT, "the true cause", null), false);
        expect(report, "scif: connecting two processes: the true cause", "fix: to learn more");
    }

    /** Stands in for the two processes with an open. */
    private String check(String conf, String entry) throws InterruptedException {
        LoopbackCheck open = name -> {
            try {
                registry(conf).open(name).close();
                return new Passed("HST", false);
            } catch (DatException e) {
                return new Failed(Step.OPEN, e.getMessage(), e.type());
            }
        };
        return check(conf, entry, open, false);
    }

    private String check(String conf, String entry, LoopbackCheck loopback, boolean proxyAnswers)
            throws InterruptedException {
        StringWriter out = new StringWriter();
        CheckReport report = new CheckReport(new PrintWriter(out, true));
        CheckRunner runner = new CheckRunner(host, report, loopback, proxyAnswers);
        if (entry == null) {
            runner.checkAll(() -> registry(conf));
        } else {
            runner.checkEntry(() -> registry(conf), entry);
        }
        report.printSummary();
        return out.toString();
    }

    private Registry registry(String conf) {
        return Registry.load(host.write("dat.conf", conf).file("dat.conf"));
    }

    private static String line(String name, String library, String parameters) {
        return name + " u2.0 nonthreadsafe default libdaplo" + library + ".so.2 dapl.2.0 \"" + parameters + "\" \"\"\n";
    }

    private static void expect(String text, String... parts) {
        for (String part : parts) {
            assertTrue(text.contains(part), part + " is not in:\n" + text);
        }
    }
}
