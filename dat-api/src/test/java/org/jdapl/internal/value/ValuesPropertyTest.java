package org.jdapl.internal.value;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.testng.annotations.Test;

public final class ValuesPropertyTest {
    private static final int SEEDS = 2000;

    @Test
    public void numberIsReadBackInAnyRadix() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            long value = random.nextLong() >>> (1 + random.nextInt(63));
            String typed = pick(
                    random,
                    Long.toString(value),
                    "0x" + Long.toHexString(value),
                    "#" + Long.toHexString(value),
                    "0" + Long.toOctalString(value));
            String signed = pick(random, "", "+", "-") + typed;
            assertEquals(
                    Values.number(Values.asInC(disguise(signed, random))), (long) Long.decode(signed), "seed " + seed);
            assertEquals(Values.isOn(Values.asInC(signed)), value != 0, "seed " + seed);
            String grouped = String.format(Locale.ROOT, "%,d", value).replace(',', '_');
            assertEquals(Values.number(disguise(grouped, random)), value, "seed " + seed);
        }
    }

    @Test
    public void sizeIsReadBackInAnyUnit() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            int power = random.nextInt(4);
            long quarters = random.nextInt(1 << 20);
            String typed =
                    quarters / 4.0 + pick(random, "", " ") + "KMGT".charAt(power) + pick(random, "", "B", "i", "iB");
            assertEquals(Values.size(disguise(typed, random)), quarters << (8 + 10 * power), "seed " + seed);
        }
    }

    @Test
    public void durationIsReadBack() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            long nanos = random.nextLong() >>> (2 + random.nextInt(62));
            Duration value = Duration.ofNanos(nanos);
            String typed = disguise(
                    pick(
                            random,
                            value.toString(),
                            nanos + "ns",
                            value.toMinutes() + " min " + value.toSecondsPart() + "s" + value.toNanosPart() + "ns"),
                    random);
            assertEquals(Values.duration(typed, SECONDS), value, "seed " + seed);
            assertEquals(Values.durationIn(typed, MILLISECONDS), (nanos + 999_999) / 1_000_000, "seed " + seed);
        }
    }

    @Test
    public void anyTextIsReadOrRefusedOnOneLine() {
        List<Function<String, ?>> parsers = List.of(
                Values::isOn,
                Values::mask,
                Values::fileMode,
                Values::size,
                HostPort::parse,
                DeviceAndPort::parse,
                typed -> Values.number(Values.asInC(typed)),
                typed -> Values.durationIn(typed, MILLISECONDS),
                typed -> TypedPaths.parse(typed, Map.of("HOME", "/absent")));
        String[] pieces =
                "0 1 9 99999999999 0x e e99 . _ , - + # k ib s m d pt ~ / $ { } [ ] : \" ' \\ \0 \n \t \u0663 \ud800"
                        .split(" ", -1);
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            StringBuilder typed = new StringBuilder();
            for (int left = random.nextInt(5); left >= 0; left--) {
                typed.append(pick(random, pieces).repeat(random.nextInt(200) == 0 ? 500 : 1));
            }
            for (Function<String, ?> parser : parsers) {
                try {
                    Object value = parser.apply(typed.toString());
                    assertEquals(String.valueOf(parser.apply(" " + typed + "\r")), value.toString(), "seed " + seed);
                } catch (BadValueException e) {
                    assertTrue(e.getMessage().chars().noneMatch(Character::isISOControl), "seed " + seed);
                }
            }
        }
    }

    /** Changes what must not matter. */
    private static String disguise(String text, Random random) {
        String quote = pick(random, "", "'", "\"");
        return pick(random, "", " ", "\t", "\u00a0")
                + quote
                + pick(random, text.toUpperCase(Locale.ROOT), text.toLowerCase(Locale.ROOT))
                + quote
                + pick(random, "", " ", "\r", "\r\n");
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
