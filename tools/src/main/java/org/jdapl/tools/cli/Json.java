package org.jdapl.tools.cli;

import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A JSON object that keeps the order of its members. Its text is one line of ASCII. */
public final class Json {
    private final StringJoiner members = new StringJoiner(", ", "{", "}");

    /** Adds a string, a finite number, a boolean, null, another object, or a list of those. */
    public Json put(String name, @Nullable Object value) {
        members.add(quote(name) + ": " + encode(value));
        return this;
    }

    @Override
    public String toString() {
        return members.toString();
    }

    private static String encode(@Nullable Object value) {
        if (value instanceof List<?> list) {
            StringJoiner items = new StringJoiner(", ", "[", "]");
            list.forEach(item -> items.add(encode(item)));
            return items.toString();
        }
        boolean bare = value == null || value instanceof Number || value instanceof Boolean || value instanceof Json;
        return bare ? String.valueOf(value) : quote(String.valueOf(value));
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') {
                quoted.append('\\').append(c);
            } else if (c < ' ' || c > '~') {
                quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }
}
