package org.jdapl.internal.text;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests corrections for a misspelt name. */
public final class NameSuggestions {
    private static final int MAX_SUGGESTIONS = 3;

    private record Candidate(String name, boolean lacksWanted, int edits) {
        static Candidate of(String name, String foldedWanted) {
            String folded = name.toLowerCase(Locale.ROOT);
            return new Candidate(
                    name,
                    !folded.contains(foldedWanted),
                    LevenshteinDistance.getDefaultInstance().apply(foldedWanted, folded));
        }
    }

    private NameSuggestions() {}

    /**
     * Returns a few names, ignoring case. Those that contain the wanted name come first, and then the edit distance
     * decides. Ties keep the given order.
     */
    public static List<String> to(String wanted, List<String> names) {
        String folded = wanted.toLowerCase(Locale.ROOT);
        return names.stream()
                .distinct()
                .map(name -> Candidate.of(name, folded))
                .sorted(Comparator.comparing(Candidate::lacksWanted).thenComparingInt(Candidate::edits))
                .map(Candidate::name)
                .limit(MAX_SUGGESTIONS)
                .toList();
    }
}
