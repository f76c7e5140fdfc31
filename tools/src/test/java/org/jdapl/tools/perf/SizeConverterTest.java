package org.jdapl.tools.perf;

import static org.testng.Assert.assertEquals;

import java.util.List;
import org.testng.annotations.Test;

public class SizeConverterTest {
    @Test
    public void suffixesArePowersOf1024() {
        assertEquals(
                List.of("0", "8", "64k", "16MiB", "1G", "2147483647").stream()
                        .map(new SizeConverter()::convert)
                        .toList(),
                List.of(0, 8, 65536, 16777216, 1073741824, Integer.MAX_VALUE));
    }
}
