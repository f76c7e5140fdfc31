package org.jdapl.registry;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.internal.text.ConfText;
import org.jspecify.annotations.Nullable;

/** Checks the eight fields of a line. It accepts all that C accepts, so that one file serves both. */
final class EntryParser {
    private static final List<String> FIELDS = List.of(
            "name",
            "API version",
            "thread safety",
            "default",
            "library",
            "provider version",
            "adapter parameters",
            "platform parameters");
    private static final int MAX_NAME_BYTES = 255;
    private static final Pattern API_VERSION = Pattern.compile("(?i)([uk])(\\d{0,9})(?:\\.(\\d{0,9}))?");
    private static final Pattern PROVIDER_VERSION = Pattern.compile("[^.]+\\.\\d+\\.\\d+");

    private final List<String> fields;

    private EntryParser(List<String> fields) {
        this.fields = fields;
    }

    /** Returns the entry, or reports the first field from the left that is wrong. */
    static ConfEntry parse(List<String> fields, String source) throws BadFieldException {
        return new EntryParser(fields).entry(source);
    }

    private ConfEntry entry(String source) throws BadFieldException {
        String name = field(1);
        if (name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
            throw wrong(1, "at most " + MAX_NAME_BYTES + " bytes long");
        }
        Matcher version = API_VERSION.matcher(field(2));
        if (!version.matches() || field(2).length() == 1) {
            throw wrong(2, "like u2.0");
        }
        boolean threadSafe = choice(3, "threadsafe");
        boolean isDefault = choice(4, "default");
        String library = field(5);
        if (!PROVIDER_VERSION.matcher(field(6)).matches()) {
            throw wrong(6, "like dapl.2.0");
        }
        if (fields.size() > FIELDS.size()) {
            throw new BadFieldException(
                    FIELDS.size() + 1,
                    fieldCount() + "; put double quotes around a value that has a space, as in \"scif0 1\"");
        }
        return new ConfEntry(
                name,
                version.group(1).equalsIgnoreCase("k"),
                number(version.group(2)),
                number(version.group(3)),
                threadSafe,
                isDefault,
                library,
                field(7),
                fields.size() < FIELDS.size() ? "" : field(8),
                source);
    }

    private String field(int number) throws BadFieldException {
        if (number == fields.size()
                && number < FIELDS.size()
                && fields.get(number - 1).equals("\\")) {
            throw new BadFieldException(number, "a backslash does not continue a line; an entry stays on one line");
        }
        if (number > fields.size()) {

            throw new BadFieldException(number, "no " + FIELDS.get(number - 1) + ": " + fieldCount());
        }
        return fields.get(number - 1);
    }

    /** Reads a keyword or its negation, in any case. As in C, any characters after the keyword are ignored. */
    private boolean choice(int number, String keyword) throws BadFieldException {
        String word = field(number).toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
        if (!word.startsWith(keyword) && !word.startsWith("non" + keyword)) {
            throw wrong(number, keyword + " or non" + keyword);
        }
        return word.startsWith(keyword);
    }

    private String fieldCount() {
        return "an entry has " + FIELDS.size() + " fields, and this line has " + fields.size();
    }

    private BadFieldException wrong(int number, String expected) {
        String value = ConfText.quoted(fields.get(number - 1));
        return new BadFieldException(
                number, "the " + FIELDS.get(number - 1) + " field must be " + expected + ", not " + value);
    }

    private static int number(@Nullable String digits) {
        return digits == null || digits.isEmpty() ? 0 : Integer.parseInt(digits);
    }
}
