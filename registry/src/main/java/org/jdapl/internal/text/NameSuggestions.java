package org.jdapl.internal.text;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests corrections for a misspelt name. */
public final class NameSuggestions {
    private static final int MAX_SUGGESTIONS = 3;

    private NameSuggestions() {}

    /**
     * Returns the few names with the smallest edit distance, ignoring case. The nearest comes first, and ties keep the
     * given order.
     */
    public static List<String> to(String wanted, List<String> names) {
        String folded = wanted.toLowerCase(Locale.ROOT);
        Map<String, Integer> edits = new LinkedHashMap<>();
        for (String name : names) {
            edits.put(name, LevenshteinDistance.getDefaultInstance().apply(folded, name.toLowerCase(Locale.ROOT)));
        }
        return edits.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .limit(MAX_SUGGESTIONS)
                .map(Map.Entry::getKey)
                .toList();
    }
}
