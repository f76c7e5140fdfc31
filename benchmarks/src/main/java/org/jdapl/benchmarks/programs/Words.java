package org.jdapl.benchmarks.programs;

import java.util.List;
import java.util.stream.Stream;

/** Builds command lines. */
public final class Words {
    private Words() {}

    /** Joins lists of words, which stay whole, and other values, whose text is split at spaces. */
    public static List<String> of(Object... parts) {
        return Stream.of(parts)
                .flatMap(part -> part instanceof List<?> words
                        ? words.stream().map(String::valueOf)
                        : Stream.of(part.toString().split(" ", -1)))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    public static List<String> listensOn(int port) {
        return List.of("sh", "-c", "ss -Hltn 'sport = :" + port + "' | grep -q .");
    }
}
