package org.jdapl.internal.openib.port;

import java.util.HexFormat;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.address.Gid;

/** Applies the setting that restricts a process to the InfiniBand ports of one subnet. */
final class SubnetFilter {
    private static final Setting SETTING = Setting.JDAPL_SUBNET_PREFIX;

    private SubnetFilter() {}

    /** Throws for a port of another subnet. An Ethernet port has no subnet prefix, and always passes. */
    static void require(Settings settings, String port, boolean ethernet, Gid gid) {
        Optional<String> text = settings.text(SETTING);
        if (text.isPresent() && parse(text.get(), settings) != gid.high() && !ethernet) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    port + " has the GID " + gid + ", which is not in the subnet " + text.get() + " that " + SETTING
                            + " asks for");
        }
    }

    /** Parses a prefix that is written as the first half of a GID, or as in OpenSM's configuration. */
    private static long parse(String typed, Settings settings) {
        String text = typed.replaceFirst("/64$", "");
        if (text.matches("(?i)(0x)?\\p{XDigit}{16}")) {
            return HexFormat.fromHexDigitsToLong(text, text.length() - 16, text.length());
        }
        if (!text.matches("\\p{XDigit}{1,4}((:\\p{XDigit}{1,4}){3}|(:\\p{XDigit}{1,4}){0,3}::)")) {
            throw settings.invalid(
                    SETTING,
                    "a subnet prefix (the first 64 bits of a GID),"
                            + " such as fe80:0:0:0, fe80:: or 0xfe80000000000000");
        }
        String[] groups = text.replace("::", "").split(":", -1);
        long prefix = 0;
        for (int i = 0; i < groups.length; i++) {
            prefix |= Long.parseLong(groups[i], 16) << (Long.SIZE - Short.SIZE * (i + 1));
        }
        return prefix;
    }
}
