package org.jdapl.tools.perf;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.jdapl.internal.value.Values;
import org.jdapl.tools.cli.Converters;
import picocli.CommandLine.TypeConversionException;

/** The sizes to measure, in bytes. */
record Sizes(List<Integer> values) {
    private static final Pattern THOUSANDS = Pattern.compile("\\d,0\\d\\d\\b");

    /** Reads a list with commas, of sizes such as 64K and of ranges such as 8..1M, in which each size is twice the last. */
    static Sizes parse(String text) {
        List<Integer> values = new ArrayList<>();
        if (THOUSANDS.matcher(text).find()) {
            throw new TypeConversionException(
                    Values.quoted(text) + " has a comma, which separates sizes and not thousands");
        }
        for (String item : Values.text(text).split(",", -1)) {
            String[] ends = item.split("\\.\\.", 2);
            int last = parseOne(ends[ends.length - 1]);
            long size = parseOne(ends[0]);
            if (size > last) {
                throw new TypeConversionException("the range '" + item + "' ends below its start");
            }
            for (; size < last; size = Math.max(1, 2 * size)) {
                values.add((int) size);
            }
            values.add(last);
        }
        return new Sizes(values);
    }

    int largest() {
        return Collections.max(values);
    }

    private static int parseOne(String text) {
        return new Converters.Size().convert(text);
    }
}
