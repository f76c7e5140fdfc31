package org.jdapl.benchmarks;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jdapl.benchmarks.programs.Distance;

/** An SVG of how many times as fast as Aeron and UCX jdapl is, on the first JDK. */
final class Chart {
    private static final int LABELS = 350;
    private static final int BARS = 400;
    private static final int PITCH = 22;
    private static final int TOP = 36;

    private Chart() {}

    static String of(List<Line> all) {
        List<Line> lines = all.stream()
                .filter(line -> line.row().peer().matches("(Aeron|UCX).*"))
                .flatMap(line -> Stream.of(Distance.values()).map(line::at))
                .filter(line -> !line.turns().get(0).isEmpty())
                .toList();
        double scale =
                BARS / lines.stream().mapToDouble(line -> speed(line, 0.75)).reduce(1.0, Math::max);

        int height = TOP + PITCH * lines.size() + PITCH / 2;
        StringBuilder svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>
                <rect width='100%%' height='100%%' fill='white'/>
                <text x='%d' y='20' font-weight='bold'>Times as fast as the peer: median and quartiles</text>
                """, LABELS + BARS + 60, height, LABELS));
        int y = TOP;
        for (Line line : lines) {
            double median = speed(line, 0.5);
            double most = LABELS + scale * speed(line, 0.75);

            svg.append(String.format(
                    Locale.ROOT,
                    "<text x='%d' y='%d' text-anchor='end'>%s</text><rect x='%d' y='%d' width='%.1f' height='16' fill='#7aa6d6'/>"
                            + "<path d='M%.1f %dH%.1f' stroke='#222'/><text x='%.1f' y='%d'>%.2f</text>\n",
                    LABELS - 8,
                    y + 13,
                    labelOf(line),
                    LABELS,
                    y,
                    scale * median,
                    LABELS + scale * speed(line, 0.25),
                    y + 8,
                    most,
                    most + 6,
                    y + 13,
                    median));
            y += PITCH;
        }
        return svg.append(String.format(
                        Locale.ROOT,
                        "<path d='M%.1f %dV%d' stroke='#c33' stroke-dasharray='3'/>\n</svg>\n",
                        LABELS + scale,
                        TOP - 6,
                        y))
                .toString();
    }

    private static double speed(Line line, double quantile) {
        return Line.quantile(line.turns().get(0), turn -> 1 / line.ratio(turn), quantile);
    }

    private static String labelOf(Line line) {
        Distance distance = line.turns().get(0).get(0).distance();
        return line.row().label() + ", " + line.row().peer().split(" ", 2)[0]
                + (distance == Distance.ANY ? "" : ", " + distance.name().toLowerCase(Locale.ROOT));
    }
}
