package org.jdapl.tests.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Command lines for clients of dapltest, without the flags that name the entry and the server. */
public final class DapltestLines {
    public static final String QUIT = "-T Q";

    /** With {@link #QUIT}, these accept a fabric. */
    public static final List<String> ACCEPTANCE = List.of(
            "-T T -i 20 -t 2 -w 2 -V client RW 4096 2 server RR 2048 2 client SR 1024 3 server SR 256",
            "-T T -i 20 -P client SR 256 1 -f server SR 256 1 -f",
            "-T T -i 20 -r client SR server SR",
            "-T P -i 50 -m p -p 8 RR 4096 2");

    private static final int C_ALIGNMENT = 256;
    private static final int C_MAX_SEGMENTS = 4;

    private DapltestLines() {}

    /** Returns transaction tests that C can run too, from the seed {@code jdapl.test.seed}. The first has 100 operations. */
    public static List<String> random(int count) {
        Random random = new Random(Long.getLong("jdapl.test.seed", 1));
        List<String> lines = new ArrayList<>();
        lines.add("-T T -i 3 -V " + String.join(" ", operations(random, 97, true)));
        while (lines.size() < count) {
            boolean validates = random.nextInt(4) != 0;
            List<String> operations = operations(random, 1 + random.nextInt(10), validates);
            if (!validates || random.nextBoolean()) {
                String flag = random.nextBoolean() ? " -f" : "";
                // C takes the two with -f for neighbours.
                operations.add(
                        random.nextInt(operations.size() + 1),
                        operation(random, "client SR", false) + flag + " " + operation(random, "server SR", false)
                                + flag);
            }
            lines.add("-T T -i " + (10 + random.nextInt(20)) + " -t " + (1 + random.nextInt(3)) + " -w "
                    + (1 + random.nextInt(3)) + (validates ? " -V" : "") + (random.nextInt(5) == 0 ? " -P" : "")
                    + (random.nextInt(4) == 0 ? " -r " : " ") + String.join(" ", operations));
        }
        return lines;
    }

    /** Puts flags behind {@code -T X}, since C takes none before that and none after the operations. */
    public static String with(String line, String flags) {
        return line.substring(0, QUIT.length()) + " " + flags + line.substring(QUIT.length());
    }

    private static List<String> operations(Random random, int count, boolean validates) {
        List<String> operations = new ArrayList<>();
        while (operations.size() < count) {
            String kind = List.of("SR", "RW", "RR").get(random.nextInt(3));
            operations.add(operation(
                    random, (random.nextBoolean() ? "client " : "server ") + kind, validates && !kind.equals("SR")));
        }
        return operations;
    }

    /** C leaves gaps between segments of other sizes, and then fails its own check of an RDMA operation. */
    private static String operation(Random random, String start, boolean needsNoGaps) {
        int segments = 1 + random.nextInt(C_MAX_SEGMENTS);
        int size = 1 + random.nextInt(1 << random.nextInt(16));
        return start + " " + (needsNoGaps && segments > 1 ? (size + C_ALIGNMENT - 1) & -C_ALIGNMENT : size) + " "
                + segments;
    }
}
