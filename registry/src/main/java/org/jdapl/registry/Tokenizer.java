package org.jdapl.registry;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Splits one cleaned line into fields, by the rules of C's registry. */
final class Tokenizer {
    private final String line;
    private final List<String> fields = new ArrayList<>();
    private int position;

    Tokenizer(String line) {
        this.line = line;
    }

    /** Returns the fields, which are none for a blank line or a comment. */
    List<String> split() throws BadFieldException {
        while (position < line.length() && line.charAt(position) != '#') {
            switch (line.charAt(position)) {
                case ' ' -> position++;
                case '"' -> fields.add(quoted());
                default -> fields.add(bare());
            }
        }
        return fields;
    }

    /** Returns the name that the line begins with, even if {@link #split} failed further on. */
    Optional<String> name() {
        return fields.stream().findFirst();
    }

    private String bare() {
        int start = position;
        while (position < line.length() && line.charAt(position) != ' ') {
            char c = line.charAt(position++);
            if (c == '"' && line.charAt(position - 2) != '\\') {
                break;
            }
        }
        return line.substring(start, position);
    }

    private String quoted() throws BadFieldException {
        StringBuilder text = new StringBuilder();
        position++;
        while (position < line.length()) {
            char c = line.charAt(position++);
            if (c == '"') {
                return text.toString();
            }
            text.append(c == '\\' && position < line.length() ? line.charAt(position++) : c);
        }
        throw new BadFieldException(
                fields.size() + 1, "a quote is not closed; quotes come in pairs, and an entry stays on one line");
    }
}
