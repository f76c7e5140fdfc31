package org.jdapl.tools.common;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Locale;
import org.jdapl.dat.Event;

/** Text for a terminal. */
public final class Text {
    private Text() {}

    /** Escapes what could move the cursor, hide text or forge a line. Whatever a peer sent goes through here. */
    public static String printable(String text) {
        StringBuilder escaped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '\n') {
                escaped.append("\\n");
            } else if (Character.isISOControl(c) || Character.getType(c) == Character.FORMAT) {
                escaped.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                escaped.append(c);
            }
        }
        return escaped.toString();
    }

    /** Decodes the UTF-8 that comes before the first NUL, or all of it if there is none. */
    public static String beforeNul(byte[] bytes) {
        return new String(bytes, 0, lengthBeforeNul(bytes), StandardCharsets.UTF_8);
    }

    static int lengthBeforeNul(byte[] bytes) {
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
