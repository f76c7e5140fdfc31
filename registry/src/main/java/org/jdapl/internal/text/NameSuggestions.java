package org.jdapl.internal.text;

import java.util.Comparator;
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
     * Returns a few names, ignoring case. Those that contain the wanted name come first, and then the edit distance
     * decides. Ties keep the given order.
     */
    public static List<String> to(String wanted, List<String> names) {
        String folded = wanted.toLowerCase(Locale.ROOT);
        Map<String, Integer> edits = new LinkedHashMap<>();
        for (String name : names) {
            edits.put(name, LevenshteinDistance.getDefaultInstance().apply(folded, name.toLowerCase(Locale.ROOT)));
        }
        return edits.keySet().stream()
                .sorted(Comparator.comparing(
                                (String name) -> !name.toLowerCase(Locale.ROOT).contains(folded))
                        .thenComparing(name -> edits.getOrDefault(name, 0)))
                .limit(MAX_SUGGESTIONS)
                .toList();
    }
}
