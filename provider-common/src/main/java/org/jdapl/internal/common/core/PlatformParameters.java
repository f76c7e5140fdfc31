package org.jdapl.internal.common.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.Values;

/**
 * Field 8 of an entry. Vendors put strings of their own there, so only a word that resembles one of ours is refused.
 *
 * @param ignored the words that mean nothing here
 */
public record PlatformParameters(boolean proxied, Optional<Locality> locality, List<String> ignored) {
    private static final String PROXY = "proxy";
    private static final List<Locality> LOCALITIES = List.of(Locality.MSS, Locality.MXS, Locality.MFO);

    public static PlatformParameters parse(String field) {

        Optional<Locality> locality = Optional.empty();
        List<String> ignored = new ArrayList<>();
        String text = Values.text(field).toLowerCase(Locale.ROOT).replaceAll("\\s*[=:]\\s*", "=");
        List<String> words = List.of(text.split("[\\s,;]+", -1));
        boolean proxied = words.contains(PROXY);
        for (String word : words) {
            String[] parts = word.split("=", 2);
            String key = parts[0];
            String value = Values.text(parts[parts.length - 1]);
            boolean namesLocality = parts.length == 1 || key.equals("locality");
            if (word.equals(PROXY)) {
                proxied = true;
            } else if (localityNamed(value).isPresent() && (key.equals(PROXY) || (proxied && namesLocality))) {
                if (locality.isPresent() && !locality.equals(localityNamed(value))) {
                    throw refusal(field);
                }
                proxied = true;
                locality = localityNamed(value);
            } else if (key.equals(PROXY)) {
                proxied = isOn(value, field);
            } else if (word.matches("no[-_]?proxy")) {
                proxied = false;
            } else if (key.contains("prox")
                    || resembles(key, PROXY, 1)
                    || key.equals("locality")
                    || (namesLocality && resemblesLocality(value, proxied ? 1 : 0))) {
                throw refusal(field);
            } else if (!word.isEmpty()) {
                ignored.add(word);
            }
        }
        // "no proxy" says the opposite of its second word.
        if (proxied && ignored.stream().anyMatch(PlatformParameters::isOff)) {
            throw refusal(field);
        }
        return new PlatformParameters(proxied, proxied ? locality : Optional.empty(), ignored);
    }

    private static Optional<Locality> localityNamed(String word) {
        return LOCALITIES.stream()
                .filter(locality -> word.equalsIgnoreCase(locality.name()))
                .findAny();
    }

    private static boolean resemblesLocality(String word, int edits) {
        return LOCALITIES.stream()
                .anyMatch(locality -> resembles(word, locality.name().toLowerCase(Locale.ROOT), edits));
    }

    /** Tells whether a word has the keyword's letters in any order, or is within some edits of it. */
    private static boolean resembles(String word, String keyword, int edits) {
        return Arrays.equals(
                        word.chars().sorted().toArray(),
                        keyword.chars().sorted().toArray())
                || new LevenshteinDistance(edits).apply(word, keyword) >= 0;
    }

    private static boolean isOn(String value, String field) {
        try {
            return Values.isOn(value);
        } catch (BadValueException e) {
            throw refusal(field);
        }
    }

    private static boolean isOff(String word) {
        try {
            return !Values.isOn(word);
        } catch (BadValueException noSwitch) {
            return false;
        }
    }

    private static DatException refusal(String field) {
        return Checks.invalid(
                new BadValueException(field, "empty, proxy, proxy=mss, proxy=mxs or proxy=mfo").about("field 8"));
    }
}
