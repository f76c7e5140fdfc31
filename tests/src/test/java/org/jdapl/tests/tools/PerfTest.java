package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.ANYWHERE;
import static org.jdapl.tests.tools.Tool.assertContains;
import static org.jdapl.tests.tools.Tool.number;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.util.List;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** perf runs, and its figures agree with each other. How good they are is a matter for benchmarks. */
public final class PerfTest {
    @DataProvider
    public Object[][] tests() {
        return new Object[][] {
            {"send-lat", 8, 1000},
            {"send-lat", 1 << 20, 3},
            {"write-lat", 1, 1000},
            {"send-bw", 0, 1000},
            {"send-bw", 65537, 300},
            {"write-bw", 4096, 1000},
            {"read-lat", 8, 1000},
            {"read-bw", 65537, 300},
            {"channel-lat", 8, 1000},
            {"channel-bw", 3 << 20, 20},
            {"atomic-lat", 8, 1000},
            {"connect", 0, 20},
            {"register", 4096, 1000},
            {"register-cached", 4096, 1000}
        };
    }

    @Test(dataProvider = "tests", groups = Groups.SLOW)
    public void aPairPrintsOneObject(String test, int size, int iterations) throws IOException {
        try (Tool pair = new Tool(
                "perf --pair --json --warmup 0.2 --test " + test + " --size " + size + " --iterations " + iterations)) {
            String json = pair.succeeds();
            assertTrue(json.matches("\\{\"test\": \"" + test + "\".*}\n"), json);
            assertEquals(number(json, "iterations"), iterations);
            assertTrue(0 < number(json, "p50_ns") && number(json, "p50_ns") <= number(json, "p99_ns"), json);
            double rate = number(json, "ops_per_second");
            assertEquals(number(json, "mean_ns") * rate / 1e9, 1, 0.05, json);
            assertEquals(number(json, "bytes_per_second"), rate * size, 1.0 + size, json);
            double operations = test.matches("(send|write|channel)-lat") ? 2.0 * iterations : iterations;
            assertEquals(number(json, "heap_bytes_per_op"), number(json, "heap_bytes") / operations, 0.001, json);
        }
    }

    @DataProvider
    public Object[] verified() {
        return new Object[] {"send-lat", "write-lat", "send-bw", "write-bw", "read-bw", "channel-lat", "channel-bw"};
    }

    @Test(dataProvider = "verified", groups = Groups.SLOW)
    public void aVerifiedSweepHasALineForEachSize(String test) throws IOException {
        try (Tool pair =
                new Tool("perf --pair --json --warmup 0 --verify --iterations 300 --size 1..3,40K --test " + test)) {
            assertEquals(
                    pair.succeeds()
                            .lines()
                            .map(line -> (int) number(line, "size"))
                            .toList(),
                    List.of(1, 2, 3, 40 << 10));
        }
    }

    @Test(groups = Groups.SLOW)
    public void registerNeedsNoPeerAndMeasuresOnlyHits() throws IOException {
        String test = "perf --json --warmup 0 --iterations 5000 --test register-cached --buffers 100 --size 1K,2K";
        try (Tool hits = new Tool(test);
                Tool misses = new Tool(test, "-Djdapl.reg.methods=direct")) {
            assertEquals(
                    hits.succeeds()
                            .lines()
                            .map(line -> number(line, "heap_bytes_per_op") < 1)
                            .toList(),
                    List.of(true, true));
            Tool.assertContains(misses.fails(), "would measure cache misses");
        }
    }

    @Test(groups = Groups.SLOW)
    public void aSweepIsATable() throws IOException {
        try (Tool pair = new Tool("perf --pair --warmup 0 --iterations 10 --size 0..2 --idle 20")) {
            assertTrue(
                    pair.succeeds().matches("send-lat on \\S+\n +size +mean_ns .*\n +0 .*\n +1 .*\n +2 .*\n"),
                    pair.out());
        }
    }

    @Test(groups = Groups.SLOW)
    public void blockingSidesSleep() throws IOException {
        try (Tool pair =
                new Tool("perf --pair --json --warmup 0 --iterations 1000 --blocking", "-Djdapl.spin.micros=0")) {
            assertTrue(number(pair.succeeds(), "sleeps_per_op") > 0, pair.out());
        }
    }

    @Test
    public void aServerTakesTheTestFromItsClient() throws IOException {
        try (Tool server = new Tool("perf" + ANYWHERE);
                Tool client = new Tool(
                        "perf --test write-bw --size 1K --warmup 0.1 --duration 0.05" + server.clientArguments())) {
            assertTrue(client.succeeds().matches("(?s)test +write-bw\n.*size +1024\n.*mean_ns .*"), client.out());
            assertEquals(server.succeeds(), "");
        }
    }

    @Test(groups = Groups.SLOW)
    public void aDtestClientIsRejected() throws IOException {
        try (Tool server = new Tool("perf" + ANYWHERE);
                Tool client = new Tool("dtest -b 64" + server.clientArguments())) {
            server.failsWith("not this version of jdapl perf");
            assertContains(client.fails(), "cannot connect");
        }
    }
}
