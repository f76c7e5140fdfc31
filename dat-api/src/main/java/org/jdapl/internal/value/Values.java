package org.jdapl.internal.value;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses switches, numbers, sizes and durations. Each parser ignores letter case, and the blanks and quotes around a
 * value, and throws {@link BadValueException} for what it does not understand.
 */
public final class Values {
    private static final int MAX_SHOWN = 200;
    private static final int MAX_NUMBER_LENGTH = 100;
    private static final String QUOTE_PAIRS = "\"\" '' \u201c\u201d \u2018\u2019";

    /** Not "1,000", since a comma is a decimal point to some, and "10k" is no count, since k is 1000 or 1024. */
    private static final String NUMBER =
            "(0x\\p{XDigit}++(?:_\\p{XDigit}++)*+|(?:\\d++(?:_\\d++)*+(?:\\.\\d*+)?|\\.\\d++)(?:e[+-]?\\d{1,2})?)";

    private static final String PREFIX = "([kmgt]i?|kilo|kibi|mega|mebi|giga|gibi|tera|tebi)";

    private static final Pattern SIGNED = Pattern.compile("([+-]?)" + NUMBER);
    private static final Pattern SIZE = Pattern.compile("\\+?" + NUMBER + "\\h*" + PREFIX + "?(b|bytes?)?");
    private static final Pattern DURATION_PART = Pattern.compile(NUMBER + "\\h*([a-z\u00b5\u03bc]*+)\\h*");
    private static final Pattern C_INTEGER = Pattern.compile("([+-]?)(?:0([0-7]{1,30})|#(\\p{XDigit}{1,30}))");

    private Values() {}

    /** Removes blanks, and then a pair of quotes, which Docker's and systemd's files of variables may keep. */
    public static String text(String typed) {
        String text = strip(typed);
        for (String pair : QUOTE_PAIRS.split(" ", -1)) {
            if (text.length() >= 2 && text.charAt(0) == pair.charAt(0) && text.endsWith(pair.substring(1))) {
                return strip(text.substring(1, text.length() - 1));
            }
        }
        return text;
    }

    /** Returns a typed value for a message: in quotes, short, and with invisible characters spelt out. */
    public static String quoted(String typed) {
        StringBuilder shown = new StringBuilder("'");
        typed.codePoints().limit(MAX_SHOWN).forEach(c -> {
            boolean invisible = c != ' '
                    && (Character.isISOControl(c)
                            || Character.isSpaceChar(c)
                            || Character.getType(c) == Character.FORMAT);
            shown.append(invisible ? String.format(Locale.ROOT, "\\u%04x", c) : Character.toString(c));
        });
        return shown.append(typed.codePointCount(0, typed.length()) > MAX_SHOWN ? "...'" : "'")
                .toString();
    }

    /** Reads a word such as yes or off, or a number, which as in C means on unless it is 0. */
    public static boolean isOn(String typed) {
        return switch (folded(typed)) {
            case "true", "t", "yes", "y", "on", "enable", "enabled" -> true;
            case "false", "f", "no", "n", "off", "disable", "disabled" -> false;
            default ->
                whole(typed)
                                .orElseThrow(() -> new BadValueException(
                                        typed, "a switch: 1 or 0, true or false, yes or no, on or off"))
                        != 0;
        };
    }

    /** Reads a whole number such as 1000, 1_000, 1e3 or 0x3e8. A leading zero means nothing; see {@link #asInC}. */
    public static long number(String typed) {
        return whole(typed).orElseThrow(() -> new BadValueException(typed, "a whole number"));
    }

    /** Reads a whole number that must be in a range. */
    public static long number(String typed, long min, long max) {
        return whole(typed)
                .filter(value -> value >= min && value <= max)
                .orElseThrow(() -> new BadValueException(typed, "a whole number from " + min + " to " + max));
    }

    /** Tells whether a value is a whole number with a minus sign, which C accepts even for a size or a duration. */
    public static boolean isNegative(String typed) {
        return text(typed).startsWith("-") && whole(typed).isPresent();
    }

    /** Reads 32 bits, so that 0xffffffff and -1 are the same. */
    public static int mask(String typed) {
        return whole(typed)
                .filter(value -> value >= Integer.MIN_VALUE && value <= 0xffff_ffffL)
                .orElseThrow(() -> new BadValueException(typed, "a mask of 32 bits, such as 3 or 0xffffffff"))
                .intValue();
    }

    /** Reads a file's permissions in octal, such as 660 or 0660. */
    public static int fileMode(String typed) {
        Matcher mode = Pattern.compile("\\+?(?:0o)?0*([0-7]{1,3})").matcher(folded(typed));
        if (!mode.matches()) {
            throw new BadValueException(typed, "permissions in octal, such as 0660");
        }
        return Integer.parseInt(mode.group(1), 8);
    }

    /**
     * Prepares a value for another parser, where a leading zero means octal, as for C's {@code strtol}, and # means
     * hexadecimal, as for {@link Long#decode}. Such a number comes back in decimal, and all else as it is.
     */
    public static String asInC(String typed) {
        Matcher integer = C_INTEGER.matcher(text(typed));
        if (!integer.matches()) {
            return typed;
        }
        return integer.group(1)
                + (integer.group(2) != null
                        ? new BigInteger(integer.group(2), 8)
                        : new BigInteger(integer.group(3), 16));
    }

    /** Reads a number of bytes, such as 4096, 64K, 64 KiB or 1.5G. K, M, G and T are always powers of 1024. */
    public static long size(String typed) {
        return size(typed, 1);
    }

    /** Reads a size and returns bytes, where a number without a unit counts units of the given number of bytes. */
    public static long size(String typed, long bareUnit) {
        Matcher size = SIZE.matcher(folded(typed));
        Optional<Long> bytes = Optional.empty();
        if (size.matches()) {
            long unit = size.group(2) != null
                    ? 1L << (10 * (1 + "kmgt".indexOf(size.group(2).charAt(0))))
                    : size.group(3) != null ? 1 : bareUnit;
            BigDecimal count = decimal(size.group(1));
            // "4.096" bytes may be a thousands separator.
            if (unit > 1 || !size.group(1).matches(".*\\.\\d{3}")) {
                bytes = exact(unit == 1 ? count : roundedUp(count.multiply(BigDecimal.valueOf(unit))));
            }
        }
        return bytes.orElseThrow(() -> new BadValueException(typed, "a size, such as 4096, 64K or 1.5G"));
    }

    /** Reads a duration such as 500ms, 1.5s, 2 min or 1m30s. A number without a unit counts the given unit. */
    public static Duration duration(String typed, TimeUnit bareUnit) {
        // Duration.toString() gives PT1M30S.
        String text = folded(typed).replaceFirst("^(\\+|pt(?=.*[hms]$))", "");
        Matcher part = DURATION_PART.matcher(text);
        BigDecimal nanos = BigDecimal.ZERO;
        int at = 0;
        do {
            if (!part.region(at, text.length()).lookingAt()) {
                throw notDuration(typed, bareUnit);
            }
            boolean bare = part.group(2).isEmpty() && at == 0 && part.end() == text.length();
            TimeUnit unit = bare ? bareUnit : timeUnit(part.group(2)).orElseThrow(() -> notDuration(typed, bareUnit));
            nanos = nanos.add(decimal(part.group(1)).multiply(BigDecimal.valueOf(unit.toNanos(1))));
            at = part.end();
        } while (at < text.length());
        BigDecimal[] seconds = roundedUp(nanos).divideAndRemainder(BigDecimal.valueOf(SECONDS.toNanos(1)));
        return Duration.ofSeconds(
                exact(seconds[0]).orElseThrow(() -> notDuration(typed, bareUnit)), seconds[1].longValue());
    }

    /** Reads a duration as a count of the unit that a bare number has. It rounds up, so that no wait becomes 0. */
    public static long durationIn(String typed, TimeUnit unit) {
        Duration duration = duration(typed, unit);
        long count = unit.convert(duration);
        boolean rest = count < Long.MAX_VALUE
                && !Duration.of(count, unit.toChronoUnit()).equals(duration);
        return rest ? count + 1 : count;
    }

    private static Optional<TimeUnit> timeUnit(String word) {
        return Optional.ofNullable(
                switch (word.replaceFirst("(sec|second)s?$", "s").replaceFirst("^[\u00b5\u03bc]", "u")) {
                    case "ns", "nanos" -> NANOSECONDS;
                    case "us", "micros" -> MICROSECONDS;
                    case "ms", "millis" -> MILLISECONDS;
                    case "s" -> SECONDS;
                    case "m", "min", "mins", "minute", "minutes" -> MINUTES;
                    case "h", "hr", "hrs", "hour", "hours" -> HOURS;
                    case "d", "day", "days" -> DAYS;
                    default -> null;
                });
    }

    private static BadValueException notDuration(String typed, TimeUnit bareUnit) {
        return new BadValueException(
                typed,
                "a duration, such as 500ms, 5s or 2m, or a number of "
                        + bareUnit.name().toLowerCase(Locale.ROOT));
    }

    private static Optional<Long> whole(String typed) {
        Matcher number = SIGNED.matcher(folded(typed));
        // "1.000" may be one or a thousand.
        if (!number.matches() || number.group(2).matches(".*\\.\\d{3}")) {
            return Optional.empty();
        }
        BigDecimal value = decimal(number.group(2));
        return exact(number.group(1).equals("-") ? value.negate() : value);
    }

    private static BigDecimal decimal(String number) {
        String digits = number.replace("_", "");
        return digits.startsWith("0x")
                ? new BigDecimal(new BigInteger(digits.substring(2), 16))
                : new BigDecimal(digits);
    }

    private static BigDecimal roundedUp(BigDecimal value) {
        return value.setScale(0, RoundingMode.CEILING);
    }

    private static Optional<Long> exact(BigDecimal value) {
        try {
            return Optional.of(value.longValueExact());
        } catch (ArithmeticException e) {
            return Optional.empty();
        }
    }

    /** A text too long to be any value comes back empty, which no parser accepts. */
    private static String folded(String typed) {
        String text = text(typed);
        return text.length() > MAX_NUMBER_LENGTH ? "" : text.toLowerCase(Locale.ROOT);
    }

    /** Unlike {@link String#strip}, also removes the no-break spaces that come with text copied from a web page. */
    private static String strip(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isBlank(text.charAt(start))) {
            start++;
        }
        while (start < end && isBlank(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isBlank(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\ufeff' || c == '\u200b';
    }
}
