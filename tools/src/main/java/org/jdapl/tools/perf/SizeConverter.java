package org.jdapl.tools.perf;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a number of bytes, which may end in K, M or G for powers of 1024. */
final class SizeConverter implements ITypeConverter<Integer> {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,10})(?:([KMG])(?:I?B)?)?");
    private static final int BITS_PER_UNIT = 10;

    @Override
    public Integer convert(String text) {
        Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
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
