package org.jdapl.internal.value;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Field 7 of an entry of {@code dat.conf} for scm, ucm or mcm. */
public record DeviceAndPort(String device, int port) {
    private static final Pattern FIELD = Pattern.compile("(?i)([^\\s:/,]+|\\S+(?=\\s))[\\s:/,]+(?:port[\\s=]*)?(\\w+)");
    private static final int MAX_PORT = 0xffff;

    /**
     * Reads C's {@code mlx5_0 1}, UCX's {@code mlx5_0:1}, iproute2's {@code mlx5_0/1} or ibdev2netdev's
     * {@code mlx5_0 port 1}. The port has no default, because {@code mlx5_0 2} without quotes is two fields.
     *
     * @throws BadValueException if the text has none of these forms
     */
    public static DeviceAndPort parse(String typed) {
        Matcher field = FIELD.matcher(Values.text(typed));
        String expected = "a device and a port in one pair of double quotes, as in \"scif0 1\"";
        if (!field.matches()) {
            throw new BadValueException(typed, expected);
        }
        try {
            return new DeviceAndPort(field.group(1), (int) Values.number(Values.asInC(field.group(2)), 0, MAX_PORT));
        } catch (BadValueException e) {
            throw new BadValueException(typed, expected);
        }
    }
}
