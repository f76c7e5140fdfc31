package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.ANYWHERE;
import static org.jdapl.tests.tools.Tool.assertContains;
import static org.jdapl.tests.tools.Tool.number;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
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
            {"write-bw", 4096, 1000}
        };
    }

    @Test(dataProvider = "tests")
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
            double operations = test.endsWith("-lat") ? 2.0 * iterations : iterations;
            assertEquals(number(json, "heap_bytes_per_op"), number(json, "heap_bytes") / operations, 0.001, json);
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

    @Test
    public void aDtestClientIsTurnedAway() throws IOException {
        try (Tool server = new Tool("perf" + ANYWHERE);
                Tool client = new Tool("dtest -b 64" + server.clientArguments())) {
            server.failsWith("not this version of jdapl perf");
            assertContains(client.fails(), "cannot connect");
        }
    }
}
