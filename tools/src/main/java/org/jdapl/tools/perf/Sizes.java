package org.jdapl.tools.perf;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** The sizes to measure, in bytes. */
record Sizes(List<Integer> values) {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,10})(?:([KMG])(?:I?B)?)?");
    private static final int BITS_PER_UNIT = 10;

    /** Reads a list with commas, of sizes such as 64K and of ranges such as 8..1M, in which each size is twice the last. */
    static Sizes parse(String text) {
        List<Integer> values = new ArrayList<>();
        for (String item : text.split(",", -1)) {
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
        Matcher size = SIZE.matcher(text.strip().toUpperCase(Locale.ROOT));
        if (size.matches()) {
            long number = Long.parseLong(size.group(1));
            int shift = size.group(2) == null ? 0 : BITS_PER_UNIT * ("KMG".indexOf(size.group(2)) + 1);
            if (number <= Integer.MAX_VALUE >> shift) {
                return (int) number << shift;
            }
        }
        throw new TypeConversionException("'" + text + "' is not a size below 2G, such as 8, 64K or 1M");
    }
}
