package org.jdapl.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;
import org.jdapl.benchmarks.programs.Distance;

/** An SVG of how many times as fast as Aeron, UCX and TCP a channel is, on the first JDK. The axis is logarithmic. */
final class Chart {
    private static final List<String> PEERS = List.of("Aeron", "UCX", "TCP");
    private static final List<Group> GROUPS = List.of(
            new Group("channel: 8 B send, half round trip", "Round trip of 8 B"),
            new Group("channel: stream of 8 B", "Stream of 8 B"),
            new Group("channel: stream of 1 MiB", "Stream of 1 MiB"));

    private static final int WIDTH = 720;
    private static final int LEFT = 200;
    private static final int RIGHT = WIDTH - 50;
    private static final int TOP = 50;
    private static final int BAR = 11;
    private static final int GAP = 6;

    private record Group(String label, String title) {}

    private final StringBuilder svg = new StringBuilder();
    private final double least;
    private final double most;
    private int y = TOP;

    private Chart(List<Line> lines) {
        List<Double> speeds = lines.stream()
                .flatMap(line -> bars(line).stream())
                .map(Chart::speed)
                .toList();
        least = speeds.stream().reduce(1.0, Math::min) / 1.5;
        most = speeds.stream().reduce(2.0, Math::max);
    }

    static String of(List<Line> all) {
        List<Line> lines = all.stream()
                .filter(line -> GROUPS.stream()
                        .anyMatch(group -> group.label().equals(line.row().label())))
                .toList();
        Chart chart = new Chart(lines);
        for (Group group : GROUPS) {
            chart.drawGroup(group, lines);
        }
        return chart.finish();
    }

    private void drawGroup(Group group, List<Line> lines) {
        if (lines.stream().noneMatch(line -> line.row().label().equals(group.label()))) {
            return;
        }
        draw("<text x='10' y='%d' font-weight='bold'>%s</text>", y + BAR, group.title());
        for (String peer : PEERS) {
            lines.stream()
                    .filter(line -> line.row().label().equals(group.label())
                            && line.row().peer().contains(peer))
                    .forEach(line -> drawPeer(peer, line));
        }
        y += 2 * GAP;
    }

    private void drawPeer(String peer, Line line) {
        draw("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, y + BAR, peer);
        for (Line bar : bars(line)) {
            double speed = speed(bar);
            draw(
                    "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'/>",
                    x(Math.min(1, speed)),
                    y,
                    Math.abs(x(speed) - x(1)),
                    BAR,
                    colour(bar.firstTurns().get(0).distance()));
            draw("<text x='%.1f' y='%d' font-size='11'>%.3g</text>", x(Math.max(1, speed)) + 5, y + BAR - 1, speed);
            y += BAR + 1;
        }
        y += GAP;
    }

    private String finish() {
        draw(
                "<text x='10' y='20' font-weight='bold'>A jdapl channel between two processes: times as fast as the peer</text>");
        int x = 10;
        for (Distance distance : List.of(Distance.NEAR, Distance.FAR)) {
            draw("<rect x='%d' y='28' width='11' height='11' fill='%s'/>", x, colour(distance));
            draw("<text x='%d' y='38'>CPUs that share %s cache</text>", x + 16, distance == Distance.NEAR ? "a" : "no");
            x += 210;
        }
        draw("<path d='M%.1f %dV%d' stroke='#222'/>", x(1), TOP - 4, y - GAP);
        draw(
                "<text x='%.1f' y='%d' text-anchor='middle'>1 = as fast as the peer; logarithmic scale</text>",
                x(1), y + 10);
        return String.format(Locale.ROOT, """
                <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>
                <rect width='100%%' height='100%%' fill='white'/>
                %s</svg>
                """, WIDTH, y + 20, svg);
    }

    @FormatMethod
    private void draw(String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }

    private double x(double speed) {
        return LEFT + (RIGHT - LEFT) * Math.log(speed / least) / Math.log(most / least);
    }

    /** Returns the first JDK's part of a line, divided by distance. */
    private static List<Line> bars(Line line) {
        return new Line(line.row(), line.turns().subList(0, 1)).byDistance();
    }

    private static double speed(Line line) {
        return 1 / Line.quantile(line.firstTurns(), line::ratio, 0.5);
    }

    private static String colour(Distance distance) {
        return distance == Distance.FAR ? "#a9c7e8" : "#2f6db3";
    }
}
