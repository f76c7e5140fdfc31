package org.jdapl.internal.value;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A system property or an environment variable, as it was typed.
 *
 * @param setting the name in upper case with underscores, which is the same for all spellings of one setting
 * @param isDocumented whether the name is spelt as the manual has it: {@code a.b} for a property, {@code A_B} for a
 *     variable. Releases ignored other spellings, so a bad value under one of them must not stop an open
 */
public record NamedValue(String name, String value, String setting, boolean isDocumented) {

    /** Returns the properties and variables of this process, in order of precedence. */
    public static List<NamedValue> ofProcess() {
        return of(System.getProperties(), System.getenv());
    }

    /** Returns the properties and then the variables, each with the documented spellings first. */
    public static List<NamedValue> of(Map<?, ?> properties, Map<?, ?> variables) {
        List<NamedValue> all = sorted(properties, true);
        all.addAll(sorted(variables, false));
        return all;
    }

    public boolean isBlank() {
        return Values.text(value).isEmpty();
    }

    private static List<NamedValue> sorted(Map<?, ?> source, boolean areProperties) {
        List<NamedValue> values = new ArrayList<>();
        for (Map.Entry<?, ?> entry : source.entrySet()) {
            String name = entry.getKey().toString();
            String setting =
                    Values.text(name).toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
            // The values of other programs' properties are arbitrary objects, so leave them alone.
            boolean readable = entry.getValue() instanceof String
                    ? setting.startsWith("D") || setting.startsWith("J")
                    : setting.matches("(J?DAPL|DAT)_.*");
            if (readable) {
                String documented =
                        areProperties ? setting.toLowerCase(Locale.ROOT).replace('_', '.') : setting;
                values.add(new NamedValue(name, String.valueOf(entry.getValue()), setting, name.equals(documented)));
            }
        }
        values.sort(
                Comparator.comparing((NamedValue each) -> !each.isDocumented()).thenComparing(NamedValue::name));
        return values;
    }
}
