package org.jdapl.tools.proxy;

import java.util.concurrent.TimeUnit;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.TypedPaths;
import org.jdapl.internal.value.Values;
import org.jdapl.tools.cli.Text;

/** The kinds of value in {@code mpxyd.conf}. A path or a name is read as a string, and any other kind as a long. */
enum OptionValue {
    PATH,
    NAME,
    FILE_MODE,
    SWITCH,
    MASK,
    COUNT,
    BYTES,
    MEBIBYTES,
    MILLISECONDS;

    static final long MEBIBYTE = 1 << 20;

    boolean isText() {
        return this == PATH || this == NAME;
    }

    Object parse(String typed) {
        if ((this == BYTES || this == MEBIBYTES || this == MILLISECONDS) && Values.isNegative(typed)) {
            return Values.number(typed);
        }
        return switch (this) {
            case PATH -> TypedPaths.parse(typed).toString();
            case NAME -> name(typed);
            case FILE_MODE -> (long) Values.fileMode(typed);
            case SWITCH -> Values.isOn(typed) ? 1L : 0L;
            case MASK -> Integer.toUnsignedLong(Values.mask(typed));
            case COUNT -> Values.number(typed);
            case BYTES -> Values.size(typed);
            case MEBIBYTES -> -Math.floorDiv(-Values.size(typed, MEBIBYTE), MEBIBYTE);
            case MILLISECONDS -> Values.durationIn(typed, TimeUnit.MILLISECONDS);
        };
    }

    String show(Object value) {
        return this == FILE_MODE ? Text.format("%04o", value) : value.toString();
    }

    private static String name(String typed) {
        String name = Values.text(typed);
        if (name.isEmpty()) {
            throw new BadValueException(typed, "a name");
        }
        return name;
    }
}
