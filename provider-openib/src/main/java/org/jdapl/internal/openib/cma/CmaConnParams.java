package org.jdapl.internal.openib.cma;

import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/**
 * The {@code rdma_conn_param} of a request or an accept. In an event, the kernel has already swapped the two RDMA read
 * depths to this side's view.
 *
 * @param readsIn how many RDMA reads this side serves at a time
 * @param readsOut how many RDMA reads this side has outstanding at a time
 */
@SuppressWarnings("ArrayRecordComponent") // The record only carries the bytes, and is never compared.
record CmaConnParams(int queuePair, int readsIn, int readsOut, byte[] privateData) {
    /**
     * The retry counts that C DAPL asks its peer to use. A jdapl peer takes the counts from its own settings instead.
     */
    private static final byte RETRIES = 7;

    /** Returns the parameters that an endpoint asks for. */
    static CmaConnParams of(CmEndpoint owner, byte[] privateData) {
        return new CmaConnParams(owner.queuePair().number(), owner.rdmaReadsIn(), owner.rdmaReadsOut(), privateData);
    }

    /** Copies the struct at a native address. */
    static CmaConnParams read(long at) {
        long source = RawMemory.getLong(at + RdmacmAbi.ConnParam.PRIVATE_DATA);
        byte[] data = new byte[source == 0 ? 0 : unsignedByte(at + RdmacmAbi.ConnParam.PRIVATE_DATA_LEN)];
        if (data.length > 0) {
            RawMemory.copy(source, data, 0, data.length);
        }
        return new CmaConnParams(
                RawMemory.getInt(at + RdmacmAbi.ConnParam.QP_NUM),
                unsignedByte(at + RdmacmAbi.ConnParam.RESPONDER_RESOURCES),
                unsignedByte(at + RdmacmAbi.ConnParam.INITIATOR_DEPTH),
                data);
    }

    /** Copies the private data to a native address, and returns the struct, which points there. */
    byte[] toStruct(long dataAddress) {
        RawMemory.copy(privateData, 0, dataAddress, privateData.length);
        return VerbsLibrary.struct(RdmacmAbi.ConnParam.SIZE)
                .putLong(RdmacmAbi.ConnParam.PRIVATE_DATA, dataAddress)
                .put(RdmacmAbi.ConnParam.PRIVATE_DATA_LEN, (byte) privateData.length)
                .put(RdmacmAbi.ConnParam.RESPONDER_RESOURCES, (byte) readsIn)
                .put(RdmacmAbi.ConnParam.INITIATOR_DEPTH, (byte) readsOut)
                .put(RdmacmAbi.ConnParam.FLOW_CONTROL, (byte) 1)
                .put(RdmacmAbi.ConnParam.RETRY_COUNT, RETRIES)
                .put(RdmacmAbi.ConnParam.RNR_RETRY_COUNT, RETRIES)
                .putInt(RdmacmAbi.ConnParam.QP_NUM, queuePair)
                .array();
    }

    private static int unsignedByte(long address) {
        return Byte.toUnsignedInt(RawMemory.getByte(address));
    }

    CmaConnParams withDepthsSwapped() {
        return new CmaConnParams(queuePair, readsOut, readsIn, privateData);
    }

    /** Returns these parameters with the read depths reduced to those that the peer allows. */
    CmaConnParams limitedBy(CmaConnParams peerParams) {
        return new CmaConnParams(
                queuePair, Math.min(readsIn, peerParams.readsIn), Math.min(readsOut, peerParams.readsOut), privateData);
    }
}
