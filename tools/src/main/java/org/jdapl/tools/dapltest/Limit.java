package org.jdapl.tools.dapltest;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.jdapl.internal.value.Values;
import org.jdapl.tools.cli.CommandException;

/** What the limit test looks for, with the words of C's output. */
enum Limit {
    IA("max num of opens for the same physical IA", "IAs opened"),
    PZ("max num of PZs that are supported by an IA", "PZs created"),
    CNO("max num of CNOs that are supported by an IA", "CNOs created"),
    EVD("max num of EVDs that are supported by an IA", "EVDs created"),
    EP("max num of EPs that are supported by an IA", "EPs created"),
    RSP("max num of RSPs that are supported by an IA", "RSPs created"),
    PSP("max num of PSPs that are supported by an IA", "PSPs created"),
    LMR("max num of LMRs that are supported by an IA", "LMRs created"),
    RPOST("max num of receive buffers posted to an EP", "recv buffers posted per EP"),
    SIZE_LMR("max size of LMRs that are supported by an IA", "Largest LMR was");

    final String description;
    final String result;

    Limit(String description, String result) {
        this.description = description;
        this.result = result;
    }

    static Limit named(String word) {
        return Stream.of(values())
                .filter(limit -> limit.toString().equalsIgnoreCase(Values.text(word)))
                .findFirst()
                .orElseThrow(() -> new CommandException(Values.quoted(word)
                        + " is not the name of a limit; the names are " + Arrays.toString(values())));
    }

    /** Returns the word of the command line. */
    @Override
    public String toString() {
        return "limit_" + name().toLowerCase(Locale.ROOT);
    }
}
