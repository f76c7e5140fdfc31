package org.jdapl.tests;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.value.Values;
import org.testng.annotations.Test;

/** The page of settings against the table in the code. */
public final class SettingsTest {
    private static final Pattern NAME = Pattern.compile("\\b(J?DAPL_[A-Z_]+|DAT_OVERRIDE)\\b");

    /** The registry and the launcher read these themselves, before any provider is loaded. */
    private static final List<String> OUTSIDE_THE_PROVIDERS =
            List.of("DAT_OVERRIDE", "JDAPL_CONF_DIR", "JDAPL_JAVA_OPTS");

    @Test
    public void pageHasEachSettingAndNoOther() throws IOException {
        Set<String> known = new TreeSet<>(OUTSIDE_THE_PROVIDERS);
        Stream.of(Setting.values()).forEach(setting -> known.add(setting.name()));
        assertEquals(documented().keySet().toString(), known.toString());
    }

    @Test
    public void pageHasEachDefault() throws IOException {
        Map<String, String> page = documented();
        for (Setting setting : Setting.values()) {
            String first = page.get(setting.name()).split("[ ;]", -1)[0];
            assertEquals(
                    first.matches("[0-9].*") ? OptionalLong.of(Values.size(first)) : OptionalLong.empty(),
                    setting.defaultValue(),
                    setting.name());
        }
    }

    /** Returns each setting's default, as the table has it. */
    static Map<String, String> documented() throws IOException {
        Map<String, String> defaults = new TreeMap<>();
        for (String row : Files.readAllLines(Path.of("../docs/reference/settings.md"))) {
            if (row.startsWith("| `")) {
                String[] cells = row.split(" \\| ", -1);
                List<String> names =
                        NAME.matcher(cells[0]).results().map(MatchResult::group).toList();
                // A row of several settings has either one default for all of them, or one for each.
                String[] values = cells[2].split(", ", -1);
                for (int i = 0; i < names.size(); i++) {
                    assertNull(
                            defaults.put(names.get(i), values[Math.min(i, values.length - 1)]),
                            names.get(i) + " has two rows");
                }
            }
        }
        return defaults;
    }
}
