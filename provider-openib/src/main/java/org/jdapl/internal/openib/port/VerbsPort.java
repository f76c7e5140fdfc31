package org.jdapl.internal.openib.port;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jspecify.annotations.Nullable;

/** A port's addresses, which can change while it is open, and the paths from it to peers. */
public final class VerbsPort {
    /** No event reports a change of the MTU, and a query of the port is a command to a card's firmware. */
    private static final long MTU_CACHE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** {@code struct ibv_port_attr} grows with the releases of the library, and this is twice the longest so far. */
    private static final int PORT_ATTR_BYTES = 128;

    /** For mana, which states no limit. */
    private static final long USUAL_MAX_MESSAGE = 1 << 30;

    private final int number;
    private final long maxMessage;
    private final boolean roce;
    private final boolean iwarp;
    private final boolean needsGlobalRoute;
    private final String device;
    private final long context;
    private final VerbsSettings settings;
    private final Partition partition;
    private final GidReader gids;

    /** Null on iWARP, which addresses by IP alone, and whose one GID is a MAC address. */
    private final @Nullable GidFilter allowed;

    private final boolean hadPartition;
    private volatile int pkeyIndex;
    private volatile boolean partitionRemoved;
    private volatile boolean linkDown;

    @GuardedBy("this")
    private int lid;

    @GuardedBy("this")
    private int mtu;

    @GuardedBy("this")
    private long queriedAt;

    @GuardedBy("this")
    private int changes;

    @GuardedBy("this")
    private @Nullable GidTable table;

    VerbsPort(String device, long context, int number, boolean iwarp, VerbsSettings settings, Settings allSettings) {
        this.iwarp = iwarp;
        this.device = device;
        this.context = context;
        this.number = number;
        this.settings = settings;
        ByteBuffer attributes = query();
        roce = !iwarp && attributes.get(VerbsAbi.PortAttr.LINK_LAYER) == VerbsAbi.IBV_LINK_LAYER_ETHERNET;
        requireActive(attributes.getInt(VerbsAbi.PortAttr.STATE));
        needsGlobalRoute = roce || (attributes.get(VerbsAbi.PortAttr.FLAGS) & VerbsAbi.IBV_QPF_GRH_REQUIRED) != 0;
        long stated = Integer.toUnsignedLong(attributes.getInt(VerbsAbi.PortAttr.MAX_MSG_SZ));
        maxMessage = stated == 0 ? USUAL_MAX_MESSAGE : stated;
        partition = new Partition(
                context,
                number,
                Short.toUnsignedInt(attributes.getShort(VerbsAbi.PortAttr.PKEY_TBL_LEN)),
                iwarp ? 0 : settings.partitionKey());
        OptionalInt found = partition.findIndex();
        if (found.isEmpty()) {
            // C DAPL does this too.
            Log.of("", allSettings).warn(partition.describeAbsence(toString()) + ", so the port's first key is used");
        }
        pkeyIndex = found.orElse(0);
        hadPartition = found.isPresent();
        gids = new GidReader(device, context, number, attributes.getInt(VerbsAbi.PortAttr.GID_TBL_LEN), roce);
        allowed = iwarp ? null : GidFilter.of(allSettings, toString(), gids::read);
    }

    public int number() {
        return number;
    }

    /** Throws if the partition has been removed from the port, since its old index may now be another partition's. */
    public int pkeyIndex() {
        if (partitionRemoved) {
            throw new DatException(ReturnType.INVALID_ADDRESS, partition.describeAbsence(toString()) + " now");
        }
        return pkeyIndex;
    }

    public boolean isRoce() {
        return roce;
    }

    /** Returns the MTU in bytes, as it was at most a second ago. */
    public synchronized int mtu() {
        if (System.nanoTime() - queriedAt > MTU_CACHE_NANOS) {
            try {
                query();
            } catch (DatException deviceFailed) {
                // The connect that wants the MTU fails next, and reports the cause.
            }
        }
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

    /** Finds the partition's index again, and tells whether it has changed. */
    public boolean findPartitionAgain() {
        int before = pkeyIndex;
        OptionalInt found = partition.findIndex();
        pkeyIndex = found.orElse(before);
        partitionRemoved = hadPartition && found.isEmpty();
        return pkeyIndex != before;
    }

    /** Returns how often the addresses have changed. */
    public synchronized int changes() {
        return changes;
    }

    /** Returns the address that is most likely to route. */
    public synchronized FabricAddress address() {
        return iwarp ? new FabricAddress(0, Gid.UNKNOWN) : addressOf(choose(entries -> entries.best(gid -> true)));
    }

    public synchronized FabricAddress address(InetAddress local) {
        return addressOf(choose(entries -> entries.routable(Gid.of(local))));
    }

    public synchronized FabricAddress addressToward(FabricAddress peer) {
        return addressOf(choose(entries -> entries.beside(peer.gid()).best(gid -> true)));
    }

    public synchronized FabricAddress firstAddress() {
        return addressOf(choose(GidTable::first));
    }

    /** Returns the names of the port's network interfaces, the best first. */
    public synchronized List<String> networkInterfaces() {
        if (iwarp) {
            return List.of();
        }
        if (!roce) {
            return IpoibInterfaces.of(
                    Path.of("/sys/class/net"), gids.gidAt(0).low(), (short) partition.keyAt(pkeyIndex));
        }
        return readTable()
                .bestFirst()
                .flatMap(entry -> entry.networkInterface().stream())
                .distinct()
                .toList();
    }

    /** Writes the {@code struct ibv_ah_attr} of a connection whose peer was given a local GID. */
    public void writeConnectionPath(ByteBuffer struct, int at, Gid local, FabricAddress peer) {
        writePath(
                struct,
                at,
                peer,
                settings.globalRouting(),
                entries -> Objects.requireNonNull(allowed).isOneIndex() ? entries.first() : entries.find(local));
    }

    /**
     * Writes the {@code struct ibv_ah_attr} of an address handle. It has a global route header if it can, because only
     * that header gives the receiver the sender's whole address.
     *
     * @param fromAnyAddress whether the source may be on another interface than the port's {@link #address()}
     */
    public void writeDatagramPath(ByteBuffer struct, FabricAddress peer, boolean fromAnyAddress) {
        writePath(
                struct,
                0,
                peer,
                true,
                entries -> (fromAnyAddress ? entries.beside(peer.gid()) : entries).sourceFor(peer.gid()));
    }

    private synchronized void writePath(
            ByteBuffer struct,
            int at,
            FabricAddress peer,
            boolean wantsGlobalRoute,
            Function<GidTable, Optional<GidTable.Entry>> sourceRule) {
        struct.putShort(at + VerbsAbi.AhAttr.DLID, (short) peer.lid())
                .put(at + VerbsAbi.AhAttr.SL, (byte) settings.serviceLevel())
                .put(at + VerbsAbi.AhAttr.PORT_NUM, (byte) number);
        boolean hasGid = !peer.gid().equals(Gid.UNKNOWN);
        if (!needsGlobalRoute && !(wantsGlobalRoute && hasGid)) {
            return;
        }
        if (!hasGid) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    this + (roce ? " is RoCE" : " requires a global route header")
                            + ", which needs the peer's GID, and this address has only a LID");
        }
        GidTable.Entry source = choose(sourceRule);
        if (source.gid().isIpv4() != peer.gid().isIpv4()) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "the peer's GID " + peer.gid() + " and GID " + source.index() + " of " + this + ", " + source.gid()
                            + ", are of different IP versions; give the port's network interface an IP address of the"
                            + " peer's version, or choose GIDs of the same version with " + Setting.JDAPL_GID_INDEX);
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

    private void requireActive(int state) {
        if (state != VerbsAbi.IBV_PORT_ACTIVE) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    this + " is not active: "
                            + (roce || iwarp
                                    ? "its network interface is down, or has no link"
                                    : state == VerbsAbi.IBV_PORT_DOWN
                                            ? "it has no link"
                                            : "it has a link, but no subnet manager, such as opensm, has activated it"));
        }
    }

    @GuardedBy("this")
    private FabricAddress addressOf(GidTable.Entry entry) {
        return new FabricAddress(lid, entry.gid());
    }

    /** Checks a cached entry against the device, because the event that reports a change may still be on its way. */
    @GuardedBy("this")
    private GidTable.Entry choose(Function<GidTable, Optional<GidTable.Entry>> rule) {
        Optional<GidTable.Entry> known = Optional.ofNullable(table)
                .flatMap(rule)
                .filter(entry -> entry.gid().equals(gids.gidAt(entry.index())));
        if (known.isPresent()) {
            return known.get();
        }
        return rule.apply(readTable())
                .orElseThrow(() -> new DatException(
                        ReturnType.INVALID_ADDRESS,
                        this + " has no suitable GID; give its network interface an IP address of the peer's version."
                                + " The port's GID table is: " + gids.read()));
    }

    @GuardedBy("this")
    private GidTable readTable() {
        query();
        table = gids.read().only(Objects.requireNonNull(allowed));
        return table;
    }

    /** Returns the {@code ibv_port_attr}, and keeps its members that can change. */
    private synchronized ByteBuffer query() {
        ByteBuffer attributes = VerbsLibrary.struct(PORT_ATTR_BYTES);
        VerbsLibrary.check(VerbsLibrary.get().ibv_query_port(context, number, attributes.array()), "query " + this);
        lid = Short.toUnsignedInt(attributes.getShort(VerbsAbi.PortAttr.LID));
        mtu = 256 << (attributes.getInt(VerbsAbi.PortAttr.ACTIVE_MTU) - VerbsAbi.IBV_MTU_256);
        queriedAt = System.nanoTime();
        return attributes;
    }
}
