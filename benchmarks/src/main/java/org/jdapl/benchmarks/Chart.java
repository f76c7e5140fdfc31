package org.jdapl.benchmarks;

import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** An SVG of how many times as fast as UCX jdapl is, on the first JDK. */
final class Chart {
    private static final int LABELS = 250;
    private static final int BARS = 400;
    private static final int PITCH = 24;
    private static final int TOP = 36;

    private Chart() {}

    static String of(List<Line> all) {
        List<Line> lines =
                all.stream().filter(line -> line.otherName().startsWith("UCX")).toList();
        double scale =
                BARS / lines.stream().flatMap(line -> speeds(line).stream()).reduce(1.0, Math::max);
        int height = TOP + PITCH * lines.size() + PITCH / 2;
        StringBuilder svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>
                <rect width='100%%' height='100%%' fill='white'/>
                <text x='%d' y='20' font-weight='bold'>Times as fast as UCX: median and range</text>
                """, LABELS + BARS + 60, height, LABELS));
        int y = TOP;
        for (Line line : lines) {
            List<Double> speeds = speeds(line);
            double median = Samples.median(speeds);
            double most = LABELS + scale * Collections.max(speeds);
            svg.append(String.format(
                    Locale.ROOT,
                    "<text x='%d' y='%d' text-anchor='end'>%s</text><rect x='%d' y='%d' width='%.1f' height='16' fill='#7aa6d6'/>"
                            + "<path d='M%.1f %dH%.1f' stroke='#222'/><text x='%.1f' y='%d'>%.2f</text>\n",
                    LABELS - 8,
                    y + 13,
                    line.row().label(),
                    LABELS,
                    y,
                    scale * median,
                    LABELS + scale * Collections.min(speeds),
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

    private static List<Double> speeds(Line line) {
        return line.samples().get(0).ratios().stream()
                .map(ratio -> line.row().unit().moreIsBetter() ? ratio : 1 / ratio)
                .toList();
    }
}
