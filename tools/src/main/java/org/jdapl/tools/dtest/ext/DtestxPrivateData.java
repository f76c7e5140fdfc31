package org.jdapl.tools.dtest.ext;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.dtest.common.EndpointIndex;

/**
 * The private data with which a jdapl side describes itself. C reads only the index, and C's accept echoes only the
 * index.
 *
 * <pre>
 * index                                                   C's part: which endpoint is to accept
 * "jdx1", qualifier, MTU, -b, -U (0 for none), -m (0, 1)  all of 32 bits, big-endian like the index
 * </pre>
 *
 * @param qualifier where the side listens, or 0
 */
record DtestxPrivateData(int qualifier, int mtu, Mode mode) {
    private static final int MAGIC = 0x6a64_7831;
    private static final int BYTES = 7 * Integer.BYTES;

    byte[] toPrivateData(int index) {
        return ByteBuffer.allocate(BYTES)
                .putInt(index)
                .putInt(MAGIC)
                .putInt(qualifier)
                .putInt(mtu)
                .putInt(mode.size())
                .putInt(mode.datagramEndpoints())
                .putInt(mode.spread() ? 1 : 0)
                .array();
    }

    /** Returns the index in the peer's private data, and fails unless this side has such an endpoint. */
    int indexIn(byte[] privateData) {
        return EndpointIndex.in(privateData, mode.spread() ? mode.endpoints() : 1);
    }

    /**
     * Accepts a request on the endpoint that the request names, and returns the peer's data. An unsuitable request is
     * rejected.
     */
    Optional<DtestxPrivateData> accept(ConnectionRequest request, List<Endpoint> endpoints) {
        Optional<DtestxPrivateData> peer = ConnectionSet.validateRequest(request, mode.serviceType(), this::peerIn);
        int index = indexIn(request.privateData());
        request.accept(endpoints.get(index), toPrivateData(index));
        return peer;
    }

    /**
     * Decodes the peer's private data, and fails if the peer's flags differ from ours. The result is empty for a C
     * peer.
     */
    Optional<DtestxPrivateData> peerIn(byte[] privateData) {
        ByteBuffer bytes = ByteBuffer.wrap(privateData);
        if (privateData.length < BYTES || bytes.position(Integer.BYTES).getInt() != MAGIC) {
            return Optional.empty();
        }
        DtestxPrivateData peer = new DtestxPrivateData(
                bytes.getInt(), bytes.getInt(), new Mode(bytes.getInt(), bytes.getInt(), bytes.getInt() != 0));
        if (!peer.mode.equals(mode)) {
            throw new CommandException("the peer runs with " + peer.mode + ", but this side with " + mode
                    + "; give both sides the same flags");
        }
        return Optional.of(peer);
    }
}
