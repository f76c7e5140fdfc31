package org.jdapl.tools.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.HostPort;
import org.jdapl.internal.value.TypedPaths;
import org.jdapl.internal.value.Values;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Makes picocli read each flag's value with the parsers that settings and files use. */
public final class Converters {
    /** A longer duration is as good as endless, and would overflow when added to the clock. */
    public static final Duration LONGEST = Duration.ofDays(36_500);

    private Converters() {}

    /** Sets the parser for each type of option. A duration without a unit counts seconds. */
    public static CommandLine register(CommandLine command) {
        return command.registerConverter(int.class, text -> read(text, Converters::integer))
                .registerConverter(Integer.class, text -> read(text, Converters::integer))
                .registerConverter(long.class, text -> read(text, Values::number))
                .registerConverter(Long.class, text -> read(text, Values::number))
                .registerConverter(boolean.class, text -> read(text, Values::isOn))
                .registerConverter(Boolean.class, text -> read(text, Values::isOn))
                .registerConverter(Duration.class, text -> read(text, Converters::duration))
                .registerConverter(Path.class, text -> read(text, TypedPaths::parse))
                .registerConverter(HostPort.class, text -> read(text, HostPort::parse));
    }

    /** Applies a parser, and reports a bad value in the way that makes picocli name the option. */
    public static <T> T read(String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (BadValueException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    private static int integer(String text) {
        // Text that is no number at all is refused without a mention of the range.
        Values.number(text);
        return (int) Values.number(text, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    private static Duration duration(String text) {
        Duration duration = Values.duration(text, TimeUnit.SECONDS);
        return duration.compareTo(LONGEST) > 0 ? LONGEST : duration;
    }

    /** Reads the size of a transfer. */
    public static final class Size implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            long size = read(text, Values::size);
            if (size > Integer.MAX_VALUE) {
                throw new TypeConversionException(Values.quoted(text) + " is not a size below 2G");
            }
            return (int) size;
        }
    }

    /** Reads an amount of memory. */
    public static final class LargeSize implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return read(text, Values::size);
        }
    }

    /** Reads a number that C reads with {@code strtol}, where a leading zero means octal. */
    public static final class AsInC implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return read(Values.asInC(text), Converters::integer);
        }
    }
}
