package org.jdapl.internal.openib.port;

import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/**
 * Reads a port's GID table from the device.
 *
 * @param slots the length of the table, which has gaps where addresses were removed
 */
record GidReader(String device, long context, int port, int slots, boolean roce) {
    /** A path names its source GID in one byte. */
    private static final int MAX_INDEX = (int) Setting.JDAPL_GID_INDEX.max();

    /** Room for the entries of all the device's ports. */
    private static final int MAX_ENTRIES = 1024;

    private static final int UNKNOWN_INTERFACE = 0;

    /** What the device knows of a slot. */
    private record Slot(int index, Gid gid, boolean roceV2, int interfaceIndex) {}

    private record Address(Gid gid, int interfaceIndex) {}

    GidTable read() {
        Map<Address, GidTable.Subnet> subnets = roce ? ownSubnets() : Map.of();
        return new GidTable(
                readAtOnce().orElseGet(this::readOneByOne).stream()
                        // An unused InfiniBand slot still has the subnet's prefix.
                        .filter(slot -> slot.index() <= MAX_INDEX && slot.gid().low() != 0)
                        .map(slot -> new GidTable.Entry(
                                slot.index(),
                                slot.gid(),
                                slot.roceV2(),
                                subnets.get(new Address(slot.gid(), slot.interfaceIndex()))))
                        .toList(),
                roce);
    }

    /** Returns the GID in a slot, which is {@link Gid#UNKNOWN} if the slot is unused. */
    Gid gidAt(int index) {
        byte[] gid = new byte[Gid.BYTES];
        if (VerbsLibrary.get().ibv_query_gid(context, port, index, gid) == 0) {
            return Gid.of(gid);
        }
        // Under an older kernel the library reads sysfs.
        DeviceList.requireDescriptors(1);
        return Gid.UNKNOWN;
    }

    private Optional<List<Slot>> readAtOnce() {
        ByteBuffer entries = VerbsLibrary.struct(MAX_ENTRIES * VerbsAbi.GidEntry.SIZE);
        long count;
        try {
            count = VerbsLibrary.get()
                    ._ibv_query_gid_table(context, entries.array(), MAX_ENTRIES, 0, VerbsAbi.GidEntry.SIZE);
        } catch (UnsatisfiedLinkError beforeRdmaCore32) {
            return Optional.empty();
        }
        List<Slot> found = new ArrayList<>();
        for (int at = 0; at < count * VerbsAbi.GidEntry.SIZE; at += VerbsAbi.GidEntry.SIZE) {
            if (entries.getInt(at + VerbsAbi.GidEntry.PORT_NUM) == port) {
                int gid = at + VerbsAbi.GidEntry.GID;
                found.add(new Slot(
                        entries.getInt(at + VerbsAbi.GidEntry.GID_INDEX),
                        Gid.of(Arrays.copyOfRange(entries.array(), gid, gid + Gid.BYTES)),
                        entries.getInt(at + VerbsAbi.GidEntry.GID_TYPE) == VerbsAbi.IBV_GID_TYPE_ROCE_V2,
                        entries.getInt(at + VerbsAbi.GidEntry.NDEV_IFINDEX)));
            }
        }
        return count < 0 ? Optional.empty() : Optional.of(found);
    }

    private List<Slot> readOneByOne() {
        return IntStream.range(0, Math.min(slots, MAX_INDEX + 1))
                .mapToObj(index -> {
                    Gid gid = gidAt(index);
                    return new Slot(index, gid, roce && gid.low() != 0 && isRoceV2(index), UNKNOWN_INTERFACE);
                })
                .toList();
    }

    private boolean isRoceV2(int index) {
        return DeviceList.attribute(
                        DeviceList.kernelDirectory(device).resolve("ports/" + port + "/gid_attrs/types/" + index))
                .contains("v2");
    }

    /** Lists each address of this network namespace twice: with its interface's index, and without. */
    private static Map<Address, GidTable.Subnet> ownSubnets() {
        Map<Address, GidTable.Subnet> subnets = new HashMap<>();
        try {
            for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
                for (InterfaceAddress address : each.getInterfaceAddresses()) {
                    Gid gid = Gid.of(address.getAddress());
                    GidTable.Subnet subnet = new GidTable.Subnet(each.getName(), address.getNetworkPrefixLength());
                    subnets.put(new Address(gid, each.getIndex()), subnet);
                    subnets.put(new Address(gid, UNKNOWN_INTERFACE), subnet);
                }
            }
        } catch (SocketException noneIsConfigured) {
            // A shortage must not pass for an answer, which the caller keeps.
            DeviceList.requireDescriptors(1);
        }
        return subnets;
    }
}
