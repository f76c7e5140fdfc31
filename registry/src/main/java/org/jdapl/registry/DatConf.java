package org.jdapl.registry;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.configuration2.BaseConfiguration;
import org.jdapl.internal.text.ConfText;

/**
 * One parsed {@code dat.conf}. As a configuration, it maps each listed name to its {@link ConfEntry}, or to a
 * collection of entries if the name has several lines.
 */
final class DatConf extends BaseConfiguration {
    private final String source;
    private final List<ConfEntry> entries = new ArrayList<>();
    private final List<Problem> problems = new ArrayList<>();
    private final Map<String, String> reasonsUnlisted = new HashMap<>();

    DatConf(String source, byte[] content) {
        this.source = source;
        int number = 0;
        for (String line : ConfText.lines(content)) {
            read(line, ++number);
        }
    }

    String source() {
        return source;
    }

    /** Returns the user-level default lines in file order, including lines with a duplicate key. */
    List<ConfEntry> entries() {
        return entries;
    }

    List<Problem> problems() {
        return problems;
    }

    /** Returns the reason why a line with this name was left out, if there is such a line. */
    Optional<String> whyUnlisted(String name) {
        return Optional.ofNullable(reasonsUnlisted.get(name));
    }

    private void read(String line, int number) {
        Tokenizer tokenizer = new Tokenizer(line);
        try {
            List<String> fields = tokenizer.split();
            if (!fields.isEmpty()) {
                add(EntryParser.parse(fields, source + ":" + number));
            }
        } catch (BadFieldException e) {
            Problem problem = e.at(source, number);
            problems.add(problem);
            tokenizer.name().ifPresent(name -> reasonsUnlisted.putIfAbsent(name, "its line is malformed: " + problem));
        }
    }

    private void add(ConfEntry entry) {
        if (entry.isKernel()) {
            leaveOut(entry, "is for the kernel's DAT (field 2 begins with k); an application needs u2.0 in field 2");
        } else if (!entry.isDefault()) {
            leaveOut(entry, "is marked nondefault, which turns it off; change field 4 to default");
        } else {
            entries.add(entry);
            addPropertyDirect(entry.name(), entry);
        }
    }

    private void leaveOut(ConfEntry entry, String reason) {
        reasonsUnlisted.putIfAbsent(entry.name(), "its line, " + entry.source() + ", " + reason);
    }
}
