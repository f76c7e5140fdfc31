package org.jdapl.tools.cli;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jdapl.dat.Event;

/** Text for a terminal. */
public final class Text {
    private Text() {}

    /** Escapes what could move the cursor, hide text or forge a line. Doing so twice changes nothing more. */
    public static String printable(String text) {
        StringBuilder escaped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            int codePoint = text.codePointAt(i);
            if (codePoint == '\n') {
                escaped.append("\\n");
            } else if (needsEscape(codePoint)) {
                for (char unit : Character.toChars(codePoint)) {
                    escaped.append("\\u").append(HexFormat.of().toHexDigits(unit));
                }
            } else {
                escaped.appendCodePoint(codePoint);
            }
        }
        return escaped.toString();
    }

    /** Prints a line, escaped. Any that may hold text from a peer, a proxy or a file goes through here. */
    public static void printLine(PrintWriter out, String line) {
        out.println(printable(line));
    }

    /** Prints lines likewise, and flushes them. */
    public static void printLines(PrintWriter out, List<String> lines) {
        lines.forEach(line -> printLine(out, line));
        out.flush();
    }

    /** Decodes the UTF-8 that comes before the first NUL, or all of it if there is none. */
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

    private static boolean needsEscape(int codePoint) {
        int type = Character.getType(codePoint);
        return type == Character.CONTROL
                || type == Character.FORMAT
                || type == Character.SURROGATE
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
    }
}
