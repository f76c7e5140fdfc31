package org.jdapl.internal.common.config;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.configuration2.Configuration;
import org.apache.commons.configuration2.MapConfiguration;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one open. Each is named by its environment variable, such as {@code DAPL_UCM_RETRY}; the system
 * property of the same name in lower case with dots, {@code dapl.ucm.retry}, comes first. An empty value is no value.
 */
public final class Settings {
    private final Configuration properties;
    private final Configuration variables;

    private Settings(Configuration properties, Configuration variables) {
        this.properties = properties;
        this.variables = variables;
    }

    /** Returns the settings of this process. Not SystemConfiguration: that one starts a search for logging back ends. */
    public static Settings current() {
        return new Settings(new MapConfiguration(System.getProperties()), new MapConfiguration(System.getenv()));
    }

    /** Returns settings that have only the given variables. */
    public static Settings of(Map<String, String> variables) {
        return new Settings(new MapConfiguration(Map.of()), new MapConfiguration(variables));
    }

    /** Returns these settings, with some more that count where there is neither a property nor a variable. */
    public Settings withDefaults(Map<String, String> defaults) {
        Map<String, Object> merged = new HashMap<>(defaults);
        variables.getKeys().forEachRemaining(name -> merged.put(name, variables.getProperty(name)));
        return new Settings(properties, new MapConfiguration(merged));
    }

    public Optional<String> text(String variable) {
        Object property =
                properties.getProperty(variable.toLowerCase(Locale.ROOT).replace('_', '.'));
        return nonBlank(property).or(() -> nonBlank(variables.getProperty(variable)));
    }

    /** Reads a number as C does: decimal, hexadecimal after {@code 0x}, or octal after {@code 0}. */
    public int number(String variable, int fallback, int least, int most) {
        return (int) longNumber(variable, fallback, least, most);
    }

    /** Reads a mask of 32 bits, written as a {@link #number} is. */
    public int bits(String variable, int fallback) {
        return (int) longNumber(variable, fallback, 0, 0xffff_ffffL);
    }

    private long longNumber(String variable, long fallback, long least, long most) {
        Optional<String> text = text(variable);
        if (text.isEmpty()) {
            return fallback;
        }
        String expected = "a whole number from " + least + " to " + most;
        long value;
        try {
            value = Long.decode(text.get());
        } catch (NumberFormatException e) {
            throw invalid(variable, expected);
        }
        if (value < least || value > most) {
            throw invalid(variable, expected);
        }
        return value;
    }

    /** Reads a decimal number of bytes, which may end in K, M, G or T for a power of 1024. */
    public long bytes(String variable, long fallback) {
        Optional<String> text = text(variable);
        if (text.isEmpty()) {
            return fallback;
        }
        Matcher size = Pattern.compile("(\\d{1,18}) ?(?:([KMGT])I?)?B?")
                .matcher(text.get().toUpperCase(Locale.ROOT));
        if (size.matches()) {
            int shift = size.group(2) == null ? 0 : 10 * (1 + "KMGT".indexOf(size.group(2)));
            long count = Long.parseLong(size.group(1));
            if (count <= Long.MAX_VALUE >> shift) {
                return count << shift;
            }
        }
        throw invalid(variable, "a number of bytes, such as 65536, 64K or 2G");
    }

    /** Describes a setting whose value is not understood. */
    public DatException invalid(String variable, String expected) {
        return new DatException(
                ReturnType.INVALID_PARAMETER,
                "the setting " + variable + " is '" + text(variable).orElse("") + "', but must be " + expected);
    }

    private static Optional<String> nonBlank(@Nullable Object value) {
        return Optional.ofNullable(value)
                .map(present -> present.toString().strip())
                .filter(text -> !text.isEmpty());
    }
}
