package org.jdapl.internal.openib.port;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class PinningTest {
    private static final String MAPS = """
            00001000-00002000 rw-p 00000000 00:00 0\s
            00002000-00003000 ---p 00000000 00:00 0\s
            00003000-00004000 rw-s 00000000 00:05 12                         /dev/shm/a file
            00004000-00005000 rw-s 00000000 00:05 13                         /dev/dri/renderD128
            00005000-00006000 r--p 00000000 08:01 14                         /usr/lib/libc.so.6
            ffffffffff600000-ffffffffff601000 --xp 00000000 00:00 0          [vsyscall]
            """;

    @DataProvider
    public Object[][] ranges() {
        return new Object[][] {
            {0x1fff, 1, true},
            {0x2000, 0x1000, false},
            {0x2000, 0x1001, true},
            {0x4000, 0x1000, false},
            {0x5000, 8, true},
            {0x6000, 8, false}
        };
    }

    @Test(dataProvider = "ranges")
    public void hostMemoryIsWhatTheCpuCanReachAndNoGpuHasMapped(long address, long length, boolean host)
            throws IOException {
        Path process = Files.createTempDirectory(Path.of("target"), "process");
        Files.writeString(process.resolve("maps"), MAPS);
        assertEquals(new Pinning(process).overlapsHostMemory(address, length), host);
    }
}
