package org.jdapl.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.registry.Fixtures.line;
import static org.jdapl.registry.Fixtures.names;
import static org.jdapl.registry.Fixtures.registry;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.testng.annotations.Test;

public class ParserPropertyTest {
    private static final int SEEDS = 500;

    @Test
    public void whatIsWrittenIsReadBackInAnyEncoding() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            RandomFile file = RandomFile.of(random);
            String text = (random.nextBoolean() ? "\ufeff" : "")
                    + String.join(List.of("\n", "\r\n", "\r").get(random.nextInt(3)), file.lines());
            Charset charset =
                    Charset.forName(List.of("UTF-8", "UTF-16LE", "UTF-16BE").get(random.nextInt(3)));
            Registry registry = registry(text.getBytes(charset));
            assertEquals(registry.problems(), List.of(), "seed " + seed);
            assertEquals(registry.entries(), file.listed(), "seed " + seed);
        }
    }

    @Test
    public void lineCutShortIsReportedAndCostsNoOther() {
        String whole = line("cut").strip();
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            List<String> lines = new ArrayList<>(RandomFile.of(random).lines());
            int index = random.nextInt(lines.size());
            lines.set(index, "");
            Registry without = registry(String.join("\n", lines));
            // A line that is cut after field 7 is whole.
            lines.set(index, whole.substring(0, 1 + random.nextInt(whole.indexOf("\" \"\""))));
            Registry with = registry(String.join("\n", lines));
            assertEquals(with.entries(), without.entries(), "seed " + seed);
            assertEquals(with.problems().stream().map(Problem::line).toList(), List.of(index + 1), "seed " + seed);
        }
    }

    @Test
    public void anyBytesLeaveTheLinesAroundThemAlone() {
        for (int seed = 0; seed < SEEDS; seed++) {
            byte[] noise = new byte[seed];
            new Random(seed).nextBytes(noise);
            byte[] first = line("first").getBytes(UTF_8);
            byte[] last = ("\n" + line("last")).getBytes(UTF_8);
            Registry registry = registry(ByteBuffer.allocate(first.length + noise.length + last.length)
                    .put(first)
                    .put(noise)
                    .put(last)
                    .array());
            assertEquals(names(registry), List.of("first", "last"), "seed " + seed);
            for (Problem problem : registry.problems()) {
                assertTrue(problem.message().chars().noneMatch(Character::isISOControl), "seed " + seed);
            }
            assertEquals(registry(noise).entries(), List.of(), "seed " + seed);
        }
    }
}
