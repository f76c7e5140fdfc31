package org.jdapl.frameworks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The counters of several JVMs, from the line that the provider prints in each at its exit. */
final class Counters {
    private static final double LEAST_SHARE = 0.95;
    private static final Pattern SUMMARY = Pattern.compile("jdapl-nio: moved=.*");

    private final List<String> summaries = new ArrayList<>();

    Counters(List<Path> logs) throws IOException {
        for (Path log : logs) {
            Matcher summary = SUMMARY.matcher(Files.readString(log));
            if (!summary.find() || summary.group().contains(" problem: ")) {
                throw new IOException(log + " has no summary of the provider, or one with a problem");
            }
            summaries.add(summary.group());
        }
    }

    /**
     * Fails unless 95% of the programs' payload went over jdapl, and returns a sentence on the share. Every byte over TCP
     * counts against it, headers too. So does a payload that bypassed the provider, as it would over Netty's epoll.
     */
    String requireMoved(long payload) throws IOException {
        long moved = Math.min(total("movedSent"), total("movedReceived"));
        long tcp = Math.max(total("tcpSent"), total("tcpReceived"));
        double share = (double) Math.min(moved, payload - tcp) / payload;
        String sentence =
                String.format(Locale.ROOT, "%.1f%% of %d MB went over jdapl", 100 * share, payload / 1_000_000);
        if (payload == 0 || share < LEAST_SHARE) {
            throw new IOException("only " + sentence + ":\n" + String.join("\n", summaries));
        }
        return sentence;
    }

    private long total(String counter) {
        Pattern pattern = Pattern.compile(" " + counter + "=(\\d+)");
        return summaries.stream()
                .mapToLong(summary -> Long.parseLong(pattern.matcher(summary)
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1)))
                .sum();
    }
}
