package org.jdapl.tools.dtest;

import static org.testng.Assert.assertEquals;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jdapl.tools.cli.Converters;
import org.testng.annotations.Test;
import picocli.CommandLine;

public class DtestOptionsTest {
    @Test
    public void theDefaultSizeDependsOnTheMode() {
        assertEquals(parse("-u").size(), 4194304);
        assertEquals(parse("-W").size(), 1);
        assertEquals(parse("-b 9 -W").size(), 9);
        assertEquals(parse("-D").size(), 4194304);
        assertEquals(parse("-Wa").size(), 4194304);
    }

    @Test
    public void valuesMayHaveUnits() {
        DtestOptions options = parse("-b 64k -B 1e3 -S 010 -d 250ms");
        assertEquals(List.of(options.size(), options.burst, options.signalRate), List.of(65536, 1000, 10));
        assertEquals(options.delay, Duration.ofMillis(250));
        assertEquals(parse("-d 2").delay, Duration.ofSeconds(2));
        assertEquals(parse("-W -i 1K -b 8").lengths(), List.of(7, 8));
    }

    @Test
    public void thePingPongResetsOnlyWhatCameBeforeIt() {
        DtestOptions before = parse("-B 7 -S 3 -D");
        assertEquals(List.of(before.burst, before.signalRate), List.of(1000, 1));
        DtestOptions after = parse("-D -B7 -S 3");
        assertEquals(List.of(after.burst, after.signalRate), List.of(7, 3));
    }

    @Test
    public void sweepsHaveTheLengthsOfC() {
        assertEquals(parse("-W -a -b 64").lengths(), List.of(1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64));
        assertEquals(parse("-W -i 3 -b 9").lengths(), List.of(3, 4, 5, 6, 7, 8, 9));
        assertEquals(parse("-W -i 1 -b 5").lengths(), List.of(1, 2, 3, 3, 4, 4, 5, 4, 5));
        assertEquals(parse("-W -b 64").lengths(), List.of(64));
    }

    @Test
    public void aSweepStaysWithinTheBuffer() {
        assertEquals(Collections.max(parse("-W -a -b 100").lengths()), 65);
        assertEquals(Collections.max(parse("-W -a -b 2147483647").lengths()), (1 << 30) + 1);
    }

    private static DtestOptions parse(String line) {
        DtestOptions options = new DtestOptions();
        Converters.register(new CommandLine(options)).parseArgs(line.split(" ", -1));
        return options;
    }
}
