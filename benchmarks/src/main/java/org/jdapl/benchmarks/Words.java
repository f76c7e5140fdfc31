package org.jdapl.benchmarks;

import java.util.List;
import java.util.stream.Stream;

/** Builds command lines. */
final class Words {
    private Words() {}

    /** Joins lists of words, which stay whole, and other values, whose text is split at spaces. */
    static List<String> of(Object... parts) {
        return Stream.of(parts)
                .flatMap(part -> part instanceof List<?> words
                        ? words.stream().map(String::valueOf)
                        : Stream.of(part.toString().split(" ", -1)))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    static List<String> listensOn(int port) {
        return List.of("sh", "-c", "ss -Hltn 'sport = :" + port + "' | grep -q .");
    }
}
