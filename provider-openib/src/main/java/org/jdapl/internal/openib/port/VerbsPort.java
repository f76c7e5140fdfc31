package org.jdapl.internal.openib.port;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jspecify.annotations.Nullable;

/** A port's addresses, which can change while it is open, and the paths from it to peers. */
public final class VerbsPort {
    private static final int MAX_GID_INDEX = (int) Setting.JDAPL_GID_INDEX.max();
    private static final int AUTOMATIC = -1;

    /**
     * The scan of the GID table ends after this many unused slots. The table has gaps where addresses were removed, but
     * it may have a thousand slots, and reading each costs a system call.
     */
    private static final int LONGEST_GAP = 16;

    /** The other bit of a partition key tells full members from limited ones. */
    private static final int PARTITION_BITS = 0x7fff;

    private final int number;
    private final int pkeyIndex;
    private final int mtu;
    private final long maxMessage;
    private final boolean roce;
    private final LibIbverbs verbs = VerbsLibrary.get();
    private final String device;
    private final long context;
    private final VerbsSettings settings;
    private final int gidSlots;
    private final int chosenIndex;
    private volatile boolean linkDown;

    @GuardedBy("this")
    private int lid;

    @GuardedBy("this")
    private int changes;

    @GuardedBy("this")
    private @Nullable GidTable table;

    VerbsPort(String device, long context, int number, VerbsSettings settings, Settings allSettings) {
        this.device = device;
        this.context = context;
        this.number = number;
        this.settings = settings;
        ByteBuffer attributes = query();
        roce = attributes.get(VerbsAbi.PortAttr.LINK_LAYER) == VerbsAbi.IBV_LINK_LAYER_ETHERNET;
        int state = attributes.getInt(VerbsAbi.PortAttr.STATE);
        if (state != VerbsAbi.IBV_PORT_ACTIVE) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    this + " is not active: "
                            + (roce
                                    ? "its network interface is down, or has no link"
                                    : state == VerbsAbi.IBV_PORT_DOWN
                                            ? "it has no link"
                                            : "it has a link, but no subnet manager, such as opensm, has activated it"));
        }
        mtu = 256 << (attributes.getInt(VerbsAbi.PortAttr.ACTIVE_MTU) - VerbsAbi.IBV_MTU_256);
        maxMessage = Integer.toUnsignedLong(attributes.getInt(VerbsAbi.PortAttr.MAX_MSG_SZ));
        gidSlots = Math.min(attributes.getInt(VerbsAbi.PortAttr.GID_TBL_LEN), MAX_GID_INDEX + 1);
        pkeyIndex =
                findPkeyIndex(Short.toUnsignedInt(attributes.getShort(VerbsAbi.PortAttr.PKEY_TBL_LEN)), allSettings);
        chosenIndex = readChosenIndex(allSettings);
    }

    public int number() {
        return number;
    }

    public int pkeyIndex() {
        return pkeyIndex;
    }

    public boolean isRoce() {
        return roce;
    }

    int mtu() {
        return mtu;
    }

    long maxMessage() {
        return maxMessage;
    }

    /** Tells whether the device's last event about the link said that it is down. */
    public boolean isLinkDown() {
        return linkDown;
    }

    public void setLinkDown(boolean down) {
        linkDown = down;
    }

    /** Drops the cached LID and GIDs, so that their next use reads them again. */
    public synchronized void invalidateAddresses() {
        table = null;
        changes++;
    }

    /** Returns how often the addresses have changed. */
    public synchronized int changes() {
        return changes;
    }

    /** Returns the address that is most likely to route. */
    public synchronized FabricAddress address() {
        return addressOf(choose(gids -> gids.best(gid -> true)));
    }

    public synchronized FabricAddress address(InetAddress local) {
        return addressOf(choose(gids -> gids.routable(Gid.of(local))));
    }

    public synchronized FabricAddress firstAddress() {
        return addressOf(choose(gids -> gids.at(0)));
    }

    /** Returns the names of the port's network interfaces, the best first. */
    public synchronized List<String> networkInterfaces() {
        if (!roce) {
            byte[] key = new byte[Short.BYTES];
            verbs.ibv_query_pkey(context, number, pkeyIndex, key);
            return IpoibInterfaces.of(
                    Path.of("/sys/class/net"),
                    queryGid(0).low(),
                    ByteBuffer.wrap(key).getShort());
        }
        GidTable gids = readTable(chosenIndex);
        return Stream.concat(gids.at(chosenIndex).stream(), gids.bestFirst())
                .map(entry -> attribute("gid_attrs/ndevs/" + entry.index()))
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    /**
     * Writes a {@code struct ibv_ah_attr}.
     *
     * @param local the GID that the peer was given, or null for the best GID of the peer's IP version
     */
    public synchronized void writeAhAttr(ByteBuffer struct, int at, @Nullable Gid local, FabricAddress peer) {
        struct.putShort(at + VerbsAbi.AhAttr.DLID, (short) peer.lid())
                .put(at + VerbsAbi.AhAttr.SL, (byte) settings.serviceLevel())
                .put(at + VerbsAbi.AhAttr.PORT_NUM, (byte) number);
        if (!roce && !(settings.globalRouting() && !peer.gid().equals(Gid.UNKNOWN))) {
            return;
        }
        if (peer.gid().equals(Gid.UNKNOWN)) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    this + " is RoCE, which needs the peer's GID, and this address has only a LID");
        }
        GidTable.Entry source = choose(gids -> local != null
                ? gids.find(local)
                : gids.best(gid -> gid.isIpv4() == peer.gid().isIpv4()).flatMap(entry -> gids.find(entry.gid())));
        if (source.gid().isIpv4() != peer.gid().isIpv4()) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "the peer's GID " + peer.gid() + " and GID " + source.index() + " of " + this + ", " + source.gid()
                            + ", are of different IP versions; choose matching ones with " + Setting.JDAPL_GID_INDEX);
        }
        struct.put(at + VerbsAbi.AhAttr.IS_GLOBAL, (byte) 1)
                .put(at + VerbsAbi.AhAttr.DGID, peer.gid().toBytes())
                .put(at + VerbsAbi.AhAttr.SGID_INDEX, (byte) source.index())
                .put(at + VerbsAbi.AhAttr.HOP_LIMIT, (byte) settings.hopLimit())
                .put(at + VerbsAbi.AhAttr.TRAFFIC_CLASS, (byte) settings.trafficClass());
    }

    @Override
    public String toString() {
        return "port " + number + " of " + device;
    }

    @GuardedBy("this")
    private FabricAddress addressOf(GidTable.Entry entry) {
        return new FabricAddress(lid, entry.gid());
    }

    /** Checks a cached entry against the device, because the event that reports a change may still be on its way. */
    @GuardedBy("this")
    private GidTable.Entry choose(Function<GidTable, Optional<GidTable.Entry>> choice) {
        Function<GidTable, Optional<GidTable.Entry>> rule =
                chosenIndex == AUTOMATIC ? choice : gids -> gids.at(chosenIndex);
        Optional<GidTable.Entry> known = Optional.ofNullable(table)
                .flatMap(rule)
                .filter(entry -> entry.gid().equals(queryGid(entry.index())));
        if (known.isPresent()) {
            return known.get();
        }
        GidTable fresh = readTable(chosenIndex);
        return rule.apply(fresh)
                .orElseThrow(() -> new DatException(
                        ReturnType.INVALID_ADDRESS,
                        this
                                + " has no suitable GID; give its network interface an IP address of the peer's version. Its table is: "
                                + fresh));
    }

    @GuardedBy("this")
    private GidTable readTable(int atLeastThrough) {
        lid = Short.toUnsignedInt(query().getShort(VerbsAbi.PortAttr.LID));
        List<GidTable.Entry> entries = new ArrayList<>();
        for (int index = 0, lastUsed = 0;
                index < gidSlots && (index <= atLeastThrough || index - lastUsed <= LONGEST_GAP);
                index++) {
            Gid gid = queryGid(index);
            // An unused InfiniBand slot still has the subnet's prefix.
            if (gid.low() != 0) {
                entries.add(new GidTable.Entry(index, gid, roce && isRoceV2(index)));
                lastUsed = index;
            }
        }
        table = new GidTable(entries, roce);
        return table;
    }

    private synchronized int readChosenIndex(Settings allSettings) {
        Optional<String> text = allSettings.text(Setting.JDAPL_GID_INDEX);
        if (text.isEmpty()) {
            return AUTOMATIC;
        }
        GidTable whole = readTable(MAX_GID_INDEX);
        try {
            int index = allSettings.number(Setting.JDAPL_GID_INDEX, AUTOMATIC);
            return whole.at(index).orElseThrow().index();
        } catch (DatException | NoSuchElementException e) {
            throw allSettings.invalid(
                    Setting.JDAPL_GID_INDEX, "an index in the GID table of " + this + ", which is: " + whole);
        }
    }

    private int findPkeyIndex(int slots, Settings allSettings) {
        if (settings.partitionKey() == 0) {
            return 0;
        }
        List<String> present = new ArrayList<>();
        int samePartition = -1;
        byte[] bytes = new byte[Short.BYTES];
        for (int index = 0; index < slots && verbs.ibv_query_pkey(context, number, index, bytes) == 0; index++) {
            int key = Short.toUnsignedInt(ByteBuffer.wrap(bytes).getShort());
            if (key == settings.partitionKey()) {
                return index;
            }
            if ((key & PARTITION_BITS) != 0) {
                present.add("0x" + Integer.toHexString(key));
                if (samePartition < 0 && ((key ^ settings.partitionKey()) & PARTITION_BITS) == 0) {
                    samePartition = index;
                }
            }
        }
        if (samePartition >= 0) {
            return samePartition;
        }
        Log.of("", allSettings)
                .warn("the setting " + Setting.DAPL_IB_PKEY + " is 0x" + Integer.toHexString(settings.partitionKey())
                        + ", but " + this + " has only " + String.join(", ", present) + ", so its first key is used");
        return 0;
    }

    private ByteBuffer query() {
        // Later releases of the library write a longer struct.
        ByteBuffer attributes = VerbsLibrary.struct(2 * VerbsAbi.PortAttr.SIZE);
        VerbsLibrary.check(verbs.ibv_query_port(context, number, attributes.array()), "query " + this);
        return attributes;
    }

    private Gid queryGid(int index) {
        byte[] gid = new byte[Gid.BYTES];
        if (verbs.ibv_query_gid(context, number, index, gid) == 0) {
            return Gid.of(gid);
        }
        // Under an older kernel the library reads sysfs.
        DeviceList.requireDescriptors(1);
        return Gid.UNKNOWN;
    }

    /** Reads the type of a GID from sysfs, because older releases of the library have no function for it. */
    private boolean isRoceV2(int index) {
        return attribute("gid_attrs/types/" + index).contains("v2");
    }

    private String attribute(String name) {
        return DeviceList.attribute(DeviceList.kernelDirectory(device).resolve("ports/" + number + "/" + name));
    }
}
