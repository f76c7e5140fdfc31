package org.jdapl.benchmarks.programs;

import java.util.List;
import java.util.function.Function;

/** A test that both libraries have, on Soft-RoCE. */
public enum GuestTest {
    PING_PONG("dtest -W -b 8 -B 2000 -p", "PingPong: .* latency ([0-9.]+) us"),
    CONNECT("dtestcm -c 200 -b 10 -w", "Connections: +([0-9.]+) usec");

    private final String command;
    private final String figure;

    GuestTest(String command, String figure) {
        this.command = command + " -P ofa-v2-rxe0-1s";
        this.figure = figure;
    }

    public Measure measure(Function<String, List<String>> launcher) {
        Job job = new Job(launcher.apply(command + " -h 127.0.0.1"), launcher.apply(command), Words.listensOn(15828));
        return new Measure(job, output -> 1000 * output.number(figure));
    }
}
