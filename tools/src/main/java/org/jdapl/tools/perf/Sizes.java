package org.jdapl.tools.perf;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jdapl.internal.common.config.ByteSizes;
import picocli.CommandLine.TypeConversionException;

/** The sizes to measure, in bytes. */
record Sizes(List<Integer> values) {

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
        long size = ByteSizes.parse(text).orElse(Long.MAX_VALUE);
        if (size <= Integer.MAX_VALUE) {
            return (int) size;
        }
        throw new TypeConversionException("'" + text + "' is not a size below 2G, such as 8, 64K or 1M");
    }
}
