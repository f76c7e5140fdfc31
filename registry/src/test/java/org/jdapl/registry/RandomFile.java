package org.jdapl.registry;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A well-formed file in C's syntax, with the entries that it was written from. */
record RandomFile(List<String> lines, List<ConfEntry> listed) {
    private static final String ALPHABET = "abcXYZ019-_./:,=$#{}\\\" ";

    static RandomFile of(Random random) {
        List<String> lines = new ArrayList<>();
        Map<List<?>, ConfEntry> listed = new LinkedHashMap<>();
        for (int count = 1 + random.nextInt(30); lines.size() < count; ) {
            if (random.nextInt(5) == 0) {
                lines.add(random.nextBoolean() ? gap(random) : "#" + text(random));
                continue;
            }
            ConfEntry entry = entry(random, "test.conf:" + (lines.size() + 1));
            lines.add(write(entry, random));
            if (!entry.isKernel() && entry.isDefault()) {
                listed.putIfAbsent(
                        List.of(entry.name(), entry.majorVersion(), entry.minorVersion(), entry.isThreadSafe()), entry);
            }
        }
        return new RandomFile(lines, List.copyOf(listed.values()));
    }

    String text() {
        return String.join("\n", lines) + "\n";
    }

    private static ConfEntry entry(Random random, String source) {
        return new ConfEntry(
                random.nextBoolean() ? "often" + random.nextInt(2) : text(random),
                random.nextInt(8) == 0,
                1 + random.nextInt(2),
                random.nextInt(2),
                random.nextBoolean(),
                random.nextInt(8) != 0,
                text(random),
                text(random),
                text(random),
                source);
    }

    private static String write(ConfEntry entry, Random random) {
        StringBuilder line = new StringBuilder(random.nextBoolean() ? gap(random) : "");
        for (String field : List.of(
                entry.name(),
                (entry.isKernel() ? "k" : "u") + entry.majorVersion() + "." + entry.minorVersion(),
                entry.isThreadSafe() ? "threadsafe" : "nonthreadsafe",
                entry.isDefault() ? "default" : "nondefault",
                entry.library(),
                "dapl.2.0",
                entry.adapterParameters(),
                entry.platformParameters())) {
            boolean bare = field.matches("[^#\" ][^\" ]*") && random.nextInt(4) != 0;
            line.append(bare ? field : '"' + field.replaceAll("[\\\\\"]", "\\\\$0") + '"');
            line.append(gap(random));
        }
        return line + (random.nextInt(4) == 0 ? "#" + text(random) : "");
    }

    private static String gap(Random random) {
        return List.of(" ", "\t", " \t  ").get(random.nextInt(3));
    }

    private static String text(Random random) {
        StringBuilder text = new StringBuilder();
        for (int length = random.nextInt(10); length > 0; length--) {
            text.append(ALPHABET.charAt(random.nextInt(ALPHABET.length())));
        }
        return text.toString();
    }
}
