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
 * What a jdapl side says of itself in its private data. C reads only the index, and its accept echoes just that.
 *
 * <pre>
 * index                                                   C's part: which endpoint is to accept
 * "jdx1", qualifier, MTU, -b, -U (0 for none), -m (0, 1)  all of 32 bits, big-endian like the index
 * </pre>
 *
 * @param qualifier where the side listens, or 0
 */
record DtestxPrivateData(int qualifier, int mtu, Mode mode) {
    private static final int MARK = 0x6a64_7831;
    private static final int BYTES = 7 * Integer.BYTES;

    byte[] toPrivateData(int index) {
        return ByteBuffer.allocate(BYTES)
                .putInt(index)
                .putInt(MARK)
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

    /** Accepts a request on the endpoint that it names, and returns its greeting. An unsuitable one is rejected. */
    Optional<DtestxPrivateData> accept(ConnectionRequest request, List<Endpoint> endpoints) {
        Optional<DtestxPrivateData> peer = ConnectionSet.vet(request, mode.serviceType(), this::peerIn);
        int index = indexIn(request.privateData());
        request.accept(endpoints.get(index), toPrivateData(index));
        return peer;
    }

    /** Returns the greeting in the peer's private data, where C has none, and fails if its flags differ from ours. */
    Optional<DtestxPrivateData> peerIn(byte[] privateData) {
        ByteBuffer bytes = ByteBuffer.wrap(privateData);
        if (privateData.length < BYTES || bytes.position(Integer.BYTES).getInt() != MARK) {
            return Optional.empty();
        }
        DtestxPrivateData peer = new DtestxPrivateData(
                bytes.getInt(), bytes.getInt(), new Mode(bytes.getInt(), bytes.getInt(), bytes.getInt() != 0));
        if (!peer.mode.equals(mode)) {
            throw new CommandException(
                    "the peer has " + peer.mode + " and this side " + mode + "; give both sides the same flags");
        }
        return Optional.of(peer);
    }
}
