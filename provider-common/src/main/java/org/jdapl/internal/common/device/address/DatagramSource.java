package org.jdapl.internal.common.device.address;

/** The source of a received datagram. The object is reused, so that reporting a datagram allocates nothing. */
public final class DatagramSource {
    private int queuePair;
    private int lid;
    private long gidHigh;
    private long gidLow;

    /** Sets all parts. The GID is zero if the datagram had no global route header. */
    public void set(int queuePair, int lid, long gidHigh, long gidLow) {
        this.queuePair = queuePair;
        this.lid = lid;
        this.gidHigh = gidHigh;
        this.gidLow = gidLow;
    }

    public void set(DatagramSource other) {
        set(other.queuePair, other.lid, other.gidHigh, other.gidLow);
    }

    public int queuePair() {
        return queuePair;
    }

    public int lid() {
        return lid;
    }

    public long gidHigh() {
        return gidHigh;
    }

    public long gidLow() {
        return gidLow;
    }

    public FabricAddress port() {
        return new FabricAddress(lid, new Gid(gidHigh, gidLow));
    }

    /** Tells whether the source is a given queue pair. The GIDs are compared only if both are known. */
    public boolean is(FabricAddress port, int number) {
        Gid gid = port.gid();
        return number == queuePair
                && port.lid() == lid
                && (gid.low() == 0 || gidLow == 0 || (gid.high() == gidHigh && gid.low() == gidLow));
    }
}
