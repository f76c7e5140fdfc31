package org.jdapl.internal.openib.cma;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Errno;

/** What C DAPL's cma adds to rdma_cm on the wire. */
final class CmaWire {
    /** The room that rdma_cm leaves in InfiniBand's connection request. */
    static final int MAX_PRIVATE_DATA = 56;

    /** siw counts private data in one byte, with the four bytes of MPA's read depths. A reject has its header too. */
    static final int MAX_IWARP_PRIVATE_DATA = 247;

    /** InfiniBand's reason for a reject by the holder of the port, which may be an application or its kernel. */
    static final int CONSUMER_REJECT = 28;

    /** InfiniBand's reason for a reject when nobody holds the port. */
    static final int INVALID_SERVICE_ID = 8;

    static final byte[] NO_DATA = {};

    private static final int HIGHEST_PORT = 0xffff;
    private static final int FIRST_FOLDED_PORT = 33534;
    private static final int FOLDED_PORTS = 32001;

    /** The versions of DAT and of the provider, both 2.0. */
    private static final byte[] REJECT_HEADER = {2, 0, 2, 0};

    private CmaWire() {}

    static int portOf(long qualifier) {
        if (qualifier == 0) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "cma cannot use the qualifier 0, because rdma_cm treats port 0 as any port");
        }
        return (int) (qualifier <= HIGHEST_PORT ? qualifier : FIRST_FOLDED_PORT + qualifier % FOLDED_PORTS);
    }

    /** Returns the private data of an application's reject. */
    static byte[] rejection(byte[] privateData) {
        return ByteBuffer.allocate(REJECT_HEADER.length + privateData.length)
                .put(REJECT_HEADER)
                .put(privateData)
                .array();
    }

    /** Names InfiniBand's reason for a reject. */
    static String rejectReason(int reason) {
        return "reason " + reason
                + switch (reason) {
                    case 1, 3 -> ": no resources";
                    case 4 -> ": timeout";
                    case INVALID_SERVICE_ID -> ": invalid service id";
                    case 10 -> ": stale connection";
                    case 12 -> ": invalid GID";
                    case 26 -> ": invalid path MTU";
                    case CONSUMER_REJECT -> ": rejected by the provider or the kernel";
                    default -> "";
                };
    }

    /** Tells whether a reject says that nobody holds the port. */
    static boolean hasNoListener(CmaEvent reject) {
        return reject.status() == INVALID_SERVICE_ID || reject.status() == -Errno.ECONNREFUSED;
    }

    /** Returns the application's data in a reject, or nothing if the reject came from a provider or a kernel. */
    static Optional<byte[]> applicationData(CmaEvent reject) {
        byte[] data = reject.params().privateData();
        int header = REJECT_HEADER.length;
        // iWARP has no reasons, and its drivers give an errno of their choice.
        return (reject.status() == CONSUMER_REJECT || reject.status() < 0)
                        && data.length >= header
                        && Arrays.equals(Arrays.copyOf(data, header), REJECT_HEADER)
                ? Optional.of(Arrays.copyOfRange(data, header, data.length))
                : Optional.empty();
    }
}
