package org.jdapl.internal.value;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses a path that no shell has expanded, because it was in quotes, in a file, or after {@code -Dname=}. */
public final class TypedPaths {
    private static final Pattern SCHEME = Pattern.compile("(?i)^(file|unix):(//)?(?=/)");
    private static final Pattern VARIABLE = Pattern.compile("\\$(?:([A-Za-z_]\\w*)|\\{([A-Za-z_]\\w*)}|[({])");

    private TypedPaths() {}

    /**
     * Reads a path, which stays relative if it is. It expands a leading {@code ~}, {@code $NAME} and {@code ${NAME}}.
     *
     * @throws BadValueException if the text is no path, or names a variable that is not set
     */
    public static Path parse(String typed) {
        return parse(typed, System.getenv());
    }

    /** Reads a path with the given environment. */
    public static Path parse(String typed, Map<String, String> environment) {
        String text = SCHEME.matcher(Values.text(typed)).replaceFirst("");
        if (text.isEmpty()) {
            throw new BadValueException(typed, "a path");
        }
        try {
            // A file whose name really has blanks or quotes around it.
            if (!text.equals(typed) && Files.isRegularFile(Path.of(typed))) {
                return Path.of(typed);
            }
        } catch (InvalidPathException e) {
            // The characters that a path cannot have may be those that were removed.
        }
        if ("\"'\u201c\u2018".indexOf(text.charAt(0)) >= 0) {
            throw new BadValueException(typed, "a path with quotes at both ends or at neither");
        }
        try {
            String home = "";
            if (text.equals("~") || text.startsWith("~/")) {
                home = home(typed, environment);
                text = text.substring(1);
            } else if (text.startsWith("~") && !Files.isRegularFile(Path.of(text))) {
                throw new BadValueException(typed, "a path with the home directory written out, or as ~/");
            }
            return Path.of(home + expand(typed, text, environment));
        } catch (InvalidPathException e) {
            throw new BadValueException(
                    typed,
                    e.getReason().contains("unmappable")
                            ? "a path that this locale can express (try LC_ALL=C.UTF-8)"
                            : "a path (" + e.getReason() + ")");
        }
    }

    private static String home(String typed, Map<String, String> environment) {
        String home = environment.getOrDefault("HOME", "");
        home = home.isEmpty() ? System.getProperty("user.home", "") : home;
        if (!home.startsWith("/")) {
            throw new BadValueException(typed, "a path without ~, since HOME names no directory");
        }
        return home;
    }

    private static String expand(String typed, String text, Map<String, String> environment) {
        return VARIABLE.matcher(text).replaceAll(variable -> {
            int slash = text.indexOf('/', variable.end());
            if (variable.start() > 0 && Files.exists(Path.of(slash < 0 ? text : text.substring(0, slash)))) {
                return Matcher.quoteReplacement(variable.group());
            }
            String name = variable.group(1) != null ? variable.group(1) : variable.group(2);
            if (name == null) {
                throw new BadValueException(typed, "a path that uses no shell syntax other than ~, $NAME and ${NAME}");
            }
            String value = environment.getOrDefault(name, "");
            if (!value.isEmpty()) {
                return Matcher.quoteReplacement(value);
            }
            // As in "a$b", a dollar sign may just be part of a name.
            if (variable.start() > 0 && variable.group(1) != null && !name.equals(name.toUpperCase(Locale.ROOT))) {
                return Matcher.quoteReplacement(variable.group());
            }
            throw new BadValueException(typed, "a path without $" + name + ", since that variable is not set");
        });
    }
}
