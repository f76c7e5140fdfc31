package org.jdapl.internal.common.config;

import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jdapl.internal.value.NamedValue;

/** Recognises the properties and variables that look like settings, but are not in the table. */
final class UnknownSettings {
    private static final int MAX_EDITS = 2;

    /** The registry and the launcher read these. */
    private static final Set<String> ELSEWHERE =
            Set.of("DAT_OVERRIDE", "JDAPL_CONF", "JDAPL_CONF_DIR", "JDAPL_JAVA_OPTS");

    /** Scripts and builds use these. */
    private static final Pattern NO_MISTAKE = Pattern.compile("JDAPL_(TEST_.*|GUEST_.*|HOME|VERSION)");

    private static final Pattern ONLY_IN_C =
            Pattern.compile("DAT_DBG_(TYPE|DEST)|DAPL_(DBG_(LEVEL|DEST|SYS_MEM)|LOOPBACK"
                    + "|MAX_CM_(RESPONSE_TIME|RETRIES)|UCM_(TIMER|CQ_SIZE|TX_BURST|ENTRY_BITS|ARRAY_BITS)"
                    + "|MCM_(WR_MAX|MSG_MAX|PORT_ID))");

    private static final Pattern OURS = Pattern.compile("J?DAPL_.*");

    /** Only these are worth the edit distances. */
    private static final Pattern PERHAPS_OURS = Pattern.compile("[JD][JDAPL]{2}.*");

    private UnknownSettings() {}

    static Optional<String> warning(NamedValue typed) {
        String name = typed.setting();
        if (ONLY_IN_C.matcher(name).matches()) {
            return Optional.of(typed.name() + " is a setting of C DAPL that has no effect in jdapl");
        }
        if (ELSEWHERE.contains(name)
                || NO_MISTAKE.matcher(name).matches()
                || !(PERHAPS_OURS.matcher(name).matches() || name.startsWith("DAT_"))) {
            return Optional.empty();
        }
        LevenshteinDistance edits = LevenshteinDistance.getDefaultInstance();
        // A name that was cut short is near to the whole one, however much is missing.
        String nearest = Stream.concat(
                        Stream.of(Setting.values()).map(Setting::name),
                        ELSEWHERE.stream().sorted())
                .min(Comparator.comparing((String known) -> !known.startsWith(name))
                        .thenComparing(known -> edits.apply(name, known)))
                .orElseThrow();
        if (!OURS.matcher(name).matches() && edits.apply(name, nearest) > MAX_EDITS) {
            return Optional.empty();
        }
        String spelt =
                typed.name().contains(".") ? nearest.toLowerCase(Locale.ROOT).replace('_', '.') : nearest;
        return Optional.of("there is no setting " + typed.name() + ", so it is ignored; the nearest is " + spelt);
    }
}
