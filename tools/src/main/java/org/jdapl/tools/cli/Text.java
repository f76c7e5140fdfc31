package org.jdapl.tools.cli;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Event;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Escaping;

/** Formats and escapes text for a terminal. */
public final class Text {
    private static final int MAX_CAUSES = 8;

    private Text() {}

    /** Escapes what could move the cursor, hide text or forge a line. A line feed is shown as a backslash and an n. */
    public static String printable(String text) {
        return Escaping.escape(text.replace("\n", "\\n"));
    }

    /**
     * Prints an escaped line. Every line that may hold text from a peer, a proxy or a file must be printed this way.
     */
    public static void printLine(PrintWriter out, String line) {
        out.println(printable(line));
    }

    /** Prints escaped lines, and flushes them. */
    public static void printLines(PrintWriter out, List<String> lines) {
        lines.forEach(line -> printLine(out, line));
        out.flush();
    }

    /** Decodes the UTF-8 before the first NUL, or the whole array if there is no NUL. */
    public static String beforeNul(byte[] bytes) {
        return new String(bytes, 0, lengthBeforeNul(bytes), StandardCharsets.UTF_8);
    }

    public static int lengthBeforeNul(byte[] bytes) {
        int length = 0;
        while (length < bytes.length && bytes[length] != 0) {
            length++;
        }
        return length;
    }

    /** Returns a failure's message, followed by what its causes and the failures of other attempts add to that. */
    public static String explain(Throwable failure) {
        boolean forUsers = failure instanceof DatException || failure instanceof CommandException;
        StringBuilder text = new StringBuilder(forUsers ? String.valueOf(failure.getMessage()) : failure.toString());
        Throwable link = failure;
        for (int depth = 0; link != null && depth < MAX_CAUSES; depth++) {
            addIfNew(text, ": ", link);
            for (Throwable other : link.getSuppressed()) {
                // An open that fails also tries a proxy, and it is no news that there is none.
                if (!(other instanceof DatException known && known.type() == ReturnType.PROVIDER_NOT_FOUND)) {
                    addIfNew(text, "; also: ", other);
                }
            }
            link = link.getCause();
        }
        return text.toString();
    }

    private static void addIfNew(StringBuilder text, String separator, Throwable failure) {
        String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        if (text.indexOf(message.lines().findFirst().orElse("").strip()) < 0) {
            text.append(separator).append(message);
        }
    }

    /** Names a connection event, with its reason if it has one. */
    public static String describe(Event event) {
        return event.reason().isEmpty() ? event.type().name() : event.type() + ", " + event.reason();
    }

    /** Formats numbers as scripts expect them, whatever the user's locale. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    public static String format(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}
