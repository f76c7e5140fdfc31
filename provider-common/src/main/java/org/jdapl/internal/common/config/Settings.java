package org.jdapl.internal.common.config;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.configuration2.Configuration;
import org.apache.commons.configuration2.MapConfiguration;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/**
 * The values of each {@link Setting} for one open of an adapter. A system property, such as {@code dapl.ucm.retry},
 * takes precedence over the environment variable, such as {@code DAPL_UCM_RETRY}. An empty value counts as unset.
 */
public final class Settings {
    private final Configuration properties;
    private final Configuration variables;

    private Settings(Configuration properties, Configuration variables) {
        this.properties = properties;
        this.variables = variables;
    }

    /** Returns the settings of this process. SystemConfiguration is avoided because it searches for logging back ends. */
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
        variables
                .getKeys()
                .forEachRemaining(
                        name -> nonBlank(variables.getProperty(name)).ifPresent(value -> merged.put(name, value)));
        return new Settings(properties, new MapConfiguration(merged));
    }

    /** Returns a setting's value as it was typed, without the white space around it. */
    public Optional<String> text(Setting setting) {
        return nonBlank(properties.getProperty(setting.property()))
                .or(() -> nonBlank(variables.getProperty(setting.name())));
    }

    /** Reads a number that has a default in the table. A value of 32 bits may come back negative. */
    public int number(Setting setting) {
        return number(setting, (int) setting.defaultValue().orElseThrow());
    }

    /** Reads a number whose default depends on the machine or on other settings. */
    public int number(Setting setting, int defaultValue) {
        assert setting.type() == Setting.Type.NUMBER;
        Optional<String> text = text(setting);
        if (text.isEmpty()) {
            return defaultValue;
        }
        String expected = "a whole number from " + setting.min() + " to " + setting.max();
        long value;
        try {
            value = Long.decode(text.get());
        } catch (NumberFormatException e) {
            throw invalid(setting, expected);
        }
        if (value < setting.min() || value > setting.max()) {
            throw invalid(setting, expected);
        }
        return (int) value;
    }

    /** Reads a number that switches something on unless it is 0. */
    public boolean isOn(Setting setting) {
        return number(setting) != 0;
    }

    /** Reads a size in bytes. */
    public long bytes(Setting setting) {
        assert setting.type() == Setting.Type.SIZE;
        return text(setting)
                .map(text -> ByteSizes.parse(text)
                        .orElseThrow(() -> invalid(setting, "a number of bytes, such as 65536, 64K or 2G")))
                .orElse(setting.defaultValue().orElseThrow());
    }

    /** Describes a setting whose value is not understood. */
    public DatException invalid(Setting setting, String expected) {
        return new DatException(
                ReturnType.INVALID_PARAMETER,
                "the setting " + setting + " is '" + text(setting).orElse("") + "', but must be " + expected);
    }

    private static Optional<String> nonBlank(@Nullable Object value) {
        return Optional.ofNullable(value)
                .map(present -> present.toString().strip())
                .filter(text -> !text.isEmpty());
    }
}
