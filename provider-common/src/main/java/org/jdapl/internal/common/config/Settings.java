package org.jdapl.internal.common.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.configuration2.CompositeConfiguration;
import org.apache.commons.configuration2.Configuration;
import org.apache.commons.configuration2.MapConfiguration;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.NamedValue;
import org.jdapl.internal.value.TypedPaths;
import org.jdapl.internal.value.Values;

/**
 * The values of each {@link Setting} for one open of an adapter. A system property, such as {@code dapl.ucm.retry},
 * takes precedence over the environment variable, such as {@code DAPL_UCM_RETRY}. An empty value counts as unset.
 */
public final class Settings {
    private final List<NamedValue> given;

    /** Maps a setting's name to the {@link NamedValue} that is in force. */
    private final Configuration layers;

    private Settings(List<NamedValue> given, Configuration layers) {
        this.given = given;
        this.layers = layers;
    }

    /** Returns the settings of this process. SystemConfiguration is avoided because it searches for logging back ends. */
    public static Settings current() {
        return of(NamedValue.ofProcess());
    }

    /** Returns settings that have only the given variables. */
    public static Settings of(Map<String, String> variables) {
        return of(NamedValue.of(Map.of(), variables));
    }

    static Settings of(List<NamedValue> all) {
        List<NamedValue> given = all.stream().filter(each -> !each.isBlank()).toList();
        Map<String, NamedValue> inForce = new HashMap<>();
        for (NamedValue each : given) {
            if (Setting.named(each.setting())
                    .filter(setting ->
                            each.isDocumented() || fault(setting, each).isEmpty())
                    .isPresent()) {
                inForce.putIfAbsent(each.setting(), each);
            }
        }
        return new Settings(given, new MapConfiguration(inForce));
    }

    /** Returns these settings, with some more that count where there is neither a property nor a variable. */
    public Settings withDefaults(Map<String, String> defaults) {
        return new Settings(given, new CompositeConfiguration(List.of(layers, of(defaults).layers)));
    }

    /** Returns a setting's value as it was typed, without the blanks and quotes around it. */
    public Optional<String> text(Setting setting) {
        return find(setting).map(typed -> Values.text(typed.value()));
    }

    /** Tells whether a numeric setting has a value that is used in place of its default. */
    public boolean overridesDefault(Setting setting) {
        return read(setting, Long.MIN_VALUE) != Long.MIN_VALUE;
    }

    /** Reads a number, mask or duration that has a default in the table. A mask may come back negative. */
    public int number(Setting setting) {
        return number(setting, (int) setting.defaultValue().orElseThrow());
    }

    /** Reads a number whose default depends on the machine or on other settings. */
    public int number(Setting setting, int defaultValue) {
        assert setting.max() <= 0xffff_ffffL;
        return (int) read(setting, defaultValue);
    }

    /** Returns how long a wait spins before it sleeps. With one CPU, spinning only keeps the peer from answering. */
    public long spinNanos() {
        return TimeUnit.MICROSECONDS.toNanos(
                Runtime.getRuntime().availableProcessors() > 1
                        ? number(Setting.JDAPL_SPIN_MICROS)
                        : number(Setting.JDAPL_SPIN_MICROS, 0));
    }

    public boolean isOn(Setting setting) {
        assert setting.type() == Setting.Type.SWITCH;
        return number(setting) != 0;
    }

    /** Reads a size in bytes. */
    public long bytes(Setting setting) {
        assert setting.type() == Setting.Type.SIZE;
        return read(setting, setting.defaultValue().orElseThrow());
    }

    /** Reads a path, and makes it absolute. */
    public Optional<Path> path(Setting setting) {
        assert setting.type() == Setting.Type.PATH;
        try {
            return find(setting).map(typed -> TypedPaths.parse(typed.value()).toAbsolutePath());
        } catch (BadValueException e) {
            throw invalid(setting, e.expected());
        }
    }

    /** Describes a setting whose value is not understood. */
    public DatException invalid(Setting setting, String expected) {
        return new DatException(
                ReturnType.INVALID_PARAMETER, mustBe(setting, text(setting).orElse(""), expected));
    }

    /**
     * Returns a sentence for each property or variable that does not have the effect that it seems to ask for: its name
     * is unknown, its value was capped, or its value is bad, which stops only the opens that need it.
     */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        for (NamedValue each : given) {
            Setting.named(each.setting())
                    .map(setting -> warning(setting, each))
                    .orElseGet(() -> UnknownSettings.warning(each))
                    .ifPresent(warnings::add);
        }
        return warnings;
    }

    private Optional<String> warning(Setting setting, NamedValue typed) {
        Optional<String> fault = fault(setting, typed);
        if (fault.isPresent() && !typed.isDocumented()) {
            return Optional.of(typed.name() + " is ignored: " + fault.get());
        }
        if (!find(setting).equals(Optional.of(typed))) {
            return Optional.empty();
        }
        if (fault.isPresent() || !setting.isNumeric()) {
            return fault;
        }
        long asked = setting.parse(typed.value());
        long used = setting.fit(asked).orElse(Long.MAX_VALUE);
        return used == asked
                ? Optional.empty()
                : Optional.of("the setting " + setting + " is " + Values.quoted(Values.text(typed.value()))
                        + ", which is not " + setting.range() + ", so "
                        + (used == Long.MAX_VALUE ? "the default" : used)
                        + " is used");
    }

    private long read(Setting setting, long defaultValue) {
        try {
            return find(setting)
                    .map(typed -> setting.fit(setting.parse(typed.value())).orElse(defaultValue))
                    .orElse(defaultValue);
        } catch (BadValueException e) {
            throw invalid(setting, e.expected());
        }
    }

    private Optional<NamedValue> find(Setting setting) {
        return Optional.ofNullable((NamedValue) layers.getProperty(setting.name()));
    }

    private static Optional<String> fault(Setting setting, NamedValue typed) {
        try {
            if (setting.isNumeric()) {
                setting.parse(typed.value());
            } else if (setting.type() == Setting.Type.PATH) {
                TypedPaths.parse(typed.value());
            }
            return Optional.empty();
        } catch (BadValueException e) {
            return Optional.of(mustBe(setting, Values.text(typed.value()), e.expected()));
        }
    }

    private static String mustBe(Setting setting, String value, String expected) {
        return new BadValueException(value, expected).about("the setting " + setting);
    }
}
