package org.jdapl.tools.perf;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.List;
import java.util.Map;
import org.testng.annotations.Test;
import picocli.CommandLine.TypeConversionException;

public class SizesTest {
    @Test
    public void suffixesArePowersOf1024() {
        assertEquals(
                Sizes.parse("0,8,64k, 16MiB,1G,2147483647").values(),
                List.of(0, 8, 65536, 16777216, 1073741824, Integer.MAX_VALUE));
    }

    @Test
    public void rangeDoublesAndKeepsBothEnds() {
        assertEquals(Sizes.parse("0..5,1G..2147483647").values(), List.of(0, 1, 2, 4, 5, 1 << 30, Integer.MAX_VALUE));
    }

    @Test
    public void mistakesAreNamed() {
        Map.of("8..4", "8..4", "8,,9", "''", "1..2..4", "2..4", "2G", "2G").forEach((text, culprit) -> {
            String message = expectThrows(TypeConversionException.class, () -> Sizes.parse(text))
                    .getMessage();
            assertTrue(message.contains(culprit), message);
        });
    }
}
