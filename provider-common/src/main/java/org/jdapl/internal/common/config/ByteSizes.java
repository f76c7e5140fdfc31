package org.jdapl.internal.common.config;

import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one rule by which settings and the options of commands write a number of bytes. */
public final class ByteSizes {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,18}) ?(?:([KMGT])I?)?B?");
    private static final int BITS_PER_UNIT = 10;

    private ByteSizes() {}

    /**
     * Reads a decimal number that may end in K, M, G or T for a power of 1024, such as {@code 64K} or {@code 2 GiB}.
     *
     * @return nothing if the text is no size, or if the size does not fit a {@code long}
     */
    public static OptionalLong parse(String text) {
        Matcher size = SIZE.matcher(text.strip().toUpperCase(Locale.ROOT));
        if (!size.matches()) {
            return OptionalLong.empty();
        }
        int shift = size.group(2) == null ? 0 : BITS_PER_UNIT * (1 + "KMGT".indexOf(size.group(2)));
        long count = Long.parseLong(size.group(1));
        return count <= Long.MAX_VALUE >> shift ? OptionalLong.of(count << shift) : OptionalLong.empty();
    }
}
