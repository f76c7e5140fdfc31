package org.jdapl.benchmarks.programs;

import java.util.List;

/** The figures of jdapl and of its peer from one moment. A driver prints each turn as a line, which the harness reads. */
public record Turn(Distance distance, double ours, double peers) {
    private static final String PREFIX = "turn ";

    /** Returns the turns that a driver has printed for a test. */
    public static List<Turn> parse(String output, String test) {
        return output.lines()
                .filter(line -> line.startsWith(PREFIX + test + " "))
                .map(line -> line.split(" ", -1))
                .map(words -> new Turn(
                        Distance.valueOf(words[2]), Double.parseDouble(words[3]), Double.parseDouble(words[4])))
                .toList();
    }

    public static void print(String test, List<Turn> turns) {
        turns.forEach(
                turn -> System.out.println(PREFIX + test + " " + turn.distance + " " + turn.ours + " " + turn.peers));
    }
}
