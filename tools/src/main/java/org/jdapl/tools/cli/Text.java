package org.jdapl.tools.cli;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import org.jdapl.dat.Event;
import org.jdapl.internal.common.config.Escaping;

/** Formats and escapes text for a terminal. */
public final class Text {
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
