package org.jdapl.messaging;

import java.nio.charset.StandardCharsets;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/**
 * Validates the names of messengers. Names appear unescaped in logs and exceptions, so control characters are not
 * allowed.
 */
final class MessengerNames {
    static final int MAX_BYTES = 128;

    private MessengerNames() {}

    static boolean isValid(String name) {
        for (int i = 0; i < name.length(); i += Character.charCount(name.codePointAt(i))) {
            if (name.charAt(i) >= ' ' && name.charAt(i) <= '~') {
                continue;
            }
            int type = Character.getType(name.codePointAt(i));
            if (type == Character.CONTROL
                    || type == Character.FORMAT
                    || type == Character.SURROGATE
                    || type == Character.LINE_SEPARATOR
                    || type == Character.PARAGRAPH_SEPARATOR) {
                return false;
            }
        }
        return !name.isEmpty()
                && (3 * name.length() <= MAX_BYTES || name.getBytes(StandardCharsets.UTF_8).length <= MAX_BYTES);
    }

    static String checked(String name) {
        if (!isValid(name)) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "a messenger's name must have 1 to " + MAX_BYTES
                            + " bytes of UTF-8 and no control characters; the given name has " + name.length()
                            + " characters");
        }
        return name;
    }
}
