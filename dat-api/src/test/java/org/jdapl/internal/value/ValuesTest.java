package org.jdapl.internal.value;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import org.testng.annotations.Test;

public final class ValuesTest {
    @Test
    public void switches() {
        for (String on : List.of("1", "2", "-1", "0x10", "true", "YES", "y", "On", "enable", "Enabled", "\"1\"\r")) {
            assertTrue(Values.isOn(on), on);
        }
        for (String off : List.of("0", "00", "0x0", "False", "no", "N", "OFF", "disable", "disabled", " 'off' ")) {
            assertFalse(Values.isOn(off), off);
        }
        assertRefused(Values::isOn, "", "ture", "0.5", "yes no", "\"yes", "$ON");
    }

    @Test
    public void numbers() {
        Map.of("1_000", 1000, "1e3", 1000, "0X3E8", 1000, "+7", 7, "-0x10", -16, "010", 10, "5.0", 5)
                .forEach((typed, value) -> assertEquals(Values.number(typed), (long) value, typed));
        assertRefused(Values::number, "", "1,000", "1.000", "1.5", "10k", "1 0", "0x", "_1", "9223372036854775808");
        assertEquals(
                expectThrows(BadValueException.class, () -> Values.number("8\n", 0, 7))
                        .about("--retry"),
                "--retry is '8\\u000a', but must be a whole number from 0 to 7");
    }

    @Test
    public void leadingZeroIsOctalOnlyOnRequestAndWhereItCanBe() {
        Map.of("010", 8, "'010'", 8, "-010", -8, "#10", 16, "09", 9, "0", 0)
                .forEach((typed, value) -> assertEquals(Values.number(Values.asInC(typed)), (long) value, typed));
        assertEquals(Values.durationIn(Values.asInC("010s"), SECONDS), 10);
    }

    @Test
    public void masksAndModes() {
        assertEquals(Values.mask("0xffffffff"), -1);
        assertEquals(Values.mask("-1"), -1);
        assertRefused(Values::mask, "0x100000000", "ffff");
        assertEquals(List.of(Values.fileMode("660"), Values.fileMode("'0660'")), List.of(0660, 0660));
        assertRefused(Values::fileMode, "680", "1777", "0x1b0");
    }

    @Test
    public void sizes() {
        for (String typed :
                List.of("65536", "065536", "64K", "64k", "64KB", "64KiB", "64 K", "0x10000", "65536 bytes")) {
            assertEquals(Values.size(typed), 65_536, typed);
        }
        assertEquals(Values.size("1.5G"), 3L << 29);
        assertEquals(Values.size("2 Megabytes"), 2 << 20);
        assertEquals(Values.size("0.1K"), 103);
        assertEquals(Values.size("0x1B"), 27);
        assertEquals(Values.size("512", 1 << 20), 512L << 20);
        assertEquals(Values.size("512B", 1 << 20), 512);
        assertEquals(Values.size("4G", 1 << 20), 4L << 30);
        assertRefused(Values::size, "", "K", "-1", "1.5", "4.000", "1,5G", "64KK", "64Kbit", "8388608T", "5s");
    }

    @Test
    public void durations() {
        Map.of(
                        "250",
                        250,
                        "500ms",
                        500,
                        "5S",
                        5000,
                        "1.5 sec",
                        1500,
                        "2m",
                        120_000,
                        "1m 30s",
                        90_000,
                        "1h",
                        3_600_000,
                        "10 milliseconds",
                        10,
                        "1us",
                        1,
                        "0",
                        0)
                .forEach((typed, millis) -> assertEquals(Values.durationIn(typed, MILLISECONDS), (long) millis, typed));
        assertEquals(Values.duration("0.25", SECONDS), Duration.ofMillis(250));
        assertEquals(Values.duration("50\u00b5s", SECONDS), Duration.ofNanos(50_000));
        assertRefused(typed -> Values.duration(typed, SECONDS), "", "s", "-1", "1m30", "1 2", "1:30", "5K", "1e30d");
    }

    @Test
    public void hostsAndPorts() {
        assertEquals(HostPort.parse(" node1\r"), new HostPort("node1", OptionalInt.empty()));
        assertEquals(HostPort.parse("'192.0.2.1:7000'"), new HostPort("192.0.2.1", OptionalInt.of(7000)));
        assertEquals(HostPort.parse("[::1]:7"), new HostPort("::1", OptionalInt.of(7)));
        assertEquals(HostPort.parse("[::1]"), HostPort.parse("::1"));
        for (String text : List.of("node1", "node1:7", "::1", "[::1]:7", "[fe80::1%eth0.7]:7")) {
            assertEquals(HostPort.parse(text).toString(), text);
        }
        assertRefused(HostPort::parse, "", ":7", "a:", "a:65536", "a b", "[::1", "tcp://a:7", "192.0.2.1/24");
    }

    @Test
    public void devicesAndPorts() {
        for (String typed :
                List.of("mlx5_0 2", " mlx5_0\t0x2 ", "mlx5_0:2", "mlx5_0/2", "mlx5_0, 02", "mlx5_0 port 2")) {
            assertEquals(DeviceAndPort.parse(typed), new DeviceAndPort("mlx5_0", 2), typed);
        }
        assertEquals(DeviceAndPort.parse("a:b 010"), new DeviceAndPort("a:b", 8));
        assertRefused(DeviceAndPort::parse, "", "mlx5_0", "mlx5_0 one", "mlx5_0 -1", "mlx5_0 1 2", "mlx5_0 1 proxy");
    }

    static void assertRefused(Function<String, ?> parser, String... texts) {
        for (String typed : texts) {
            String message = expectThrows(
                            typed, BadValueException.class, () -> assertEquals(parser.apply(typed), "a refusal", typed))
                    .getMessage();
            assertTrue(message.startsWith("'" + typed + "' is not "), message);
        }
    }
}
