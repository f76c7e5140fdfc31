package org.jdapl.internal.openib.port;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;

/** Finds the IP-over-InfiniBand interfaces of a port. */
final class IpoibInterfaces {
    /** The bit of a partition key that tells full members from limited ones. */
    private static final int FULL_MEMBER = 0x8000;

    private IpoibInterfaces() {}

    /**
     * Returns the interfaces whose hardware address, of 20 bytes, ends in the port's GUID. Those in the given partition
     * come first.
     *
     * @param directory {@code /sys/class/net}
     */
    static List<String> of(Path directory, long portGuid, int partitionKey) {
        String address = "\\p{XDigit}{24}" + HexFormat.of().toHexDigits(portGuid);
        String partition = "0x" + HexFormat.of().toHexDigits((short) (partitionKey | FULL_MEMBER));
        return DeviceList.list(directory)
                .filter(each -> DeviceList.attribute(each.resolve("address"))
                        .replace(":", "")
                        .matches(address))
                .sorted(Comparator.comparing((Path each) ->
                                !DeviceList.attribute(each.resolve("pkey")).equals(partition))
                        .thenComparing(Comparator.naturalOrder()))
                .map(each -> each.getFileName().toString())
                .toList();
    }
}
