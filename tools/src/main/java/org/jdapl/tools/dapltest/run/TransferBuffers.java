package org.jdapl.tools.dapltest.run;

import java.util.Arrays;
import java.util.List;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dapltest.wire.MemoryRecords;
import org.jdapl.tools.dapltest.wire.TestRequest;
import org.jdapl.tools.dapltest.wire.TestTransfer;
import org.jdapl.tools.pair.DataPattern;

/**
 * The buffers of one connection, one for each operation of its list, and the posting of those operations. C leaves gaps
 * between segments. These have none, since the peer's RDMA operations treat a buffer as one range.
 */
public final class TransferBuffers {
    private static final int ALIGNMENT = 256;
    private static final int PAGE = 4096;

    private final TestConnection connection;
    private final List<TestTransfer> transfers;
    private final LocalMemoryRegion memory;
    private final SegmentList[] segments;
    private final RemoteRegion[] remote;

    TransferBuffers(TestConnection connection, List<TestTransfer> transfers) {
        this.connection = connection;
        this.transfers = transfers;
        // One region for each operation would let a client use up the mappings of the server's process.
        memory = connection
                .endpoint()
                .zone()
                .allocate(regionBytes(transfers), Privilege.LOCAL_WRITE, Privilege.REMOTE_READ, Privilege.REMOTE_WRITE);
        segments = new SegmentList[transfers.size()];
        remote = new RemoteRegion[transfers.size()];
        long offset = 0;
        for (int index = 0; index < segments.length; index++) {
            TestTransfer transfer = transfers.get(index);
            segments[index] = new SegmentList();
            for (long segment = 0; segment < transfer.segments(); segment++) {
                segments[index].add(memory, offset + segment * transfer.segmentSize(), transfer.segmentSize());
            }
            offset += roundUp(transfer.length(), ALIGNMENT);
        }
    }

    /**
     * Returns the bytes of the buffers that one side of a test needs, and fails unless its adapter can run the test
     * within a limit on those bytes.
     */
    public static long requireFeasible(InterfaceAdapter adapter, TestRequest request, long maxMemory) {
        request.transfers().forEach(transfer -> transfer.requireSupportedBy(adapter));
        long bytes = request.connections() * regionBytes(request.transfers());
        if (bytes > maxMemory) {
            throw new CommandException(
                    "the test needs " + bytes + " bytes of buffers, but --max-memory is " + maxMemory);
        }
        return bytes;
    }

    static int maxSegments(List<TestTransfer> transfers) {
        return Math.toIntExact(
                transfers.stream().mapToLong(TestTransfer::segments).max().orElse(1));
    }

    /** Returns what the peer needs to reach the buffer of an operation. */
    RemoteRegion expose(int index) {
        return memory.remote(offset(index), transfers.get(index).length());
    }

    /** Takes the peer's buffer of each operation from its records. */
    void setRemote(MemoryRecords records) {
        Arrays.setAll(remote, index -> records.get(index, transfers.get(index).length()));
    }

    /** Posts an operation of this side. */
    void post(int index) {
        Endpoint endpoint = connection.endpoint();
        long cookie = connection.nextRequest();
        switch (transfers.get(index).kind()) {
            case SR -> endpoint.postSend(segments[index], cookie);
            case RW -> endpoint.postRdmaWrite(segments[index], remote[index], 0, cookie);
            case RR -> endpoint.postRdmaRead(segments[index], remote[index], 0, cookie);
        }
    }

    /** Posts the receive for a send of the peer. */
    void postReceive(int index) {
        connection
                .endpoint()
                .postReceive(
                        segments[index], connection.cookie(transfers.get(index).length()));
    }

    void fill(int index, byte value) {
        memory.fill(offset(index), transfers.get(index).length(), value);
    }

    /** Returns the offset in an operation's buffer of the first byte that differs from a value, or else -1. */
    long findOtherByte(int index, byte value) {
        return DataPattern.findOtherByte(
                memory, offset(index), transfers.get(index).length(), value);
    }

    byte byteAt(int index, long offset) {
        return memory.getByte(offset(index) + offset);
    }

    void setFirstByte(byte value) {
        memory.putByte(0, value);
    }

    private long offset(int index) {
        return segments[index].offset(0);
    }

    private static long regionBytes(List<TestTransfer> transfers) {
        return roundUp(
                transfers.stream()
                        .mapToLong(transfer -> roundUp(transfer.length(), ALIGNMENT))
                        .sum(),
                PAGE);
    }

    private static long roundUp(long bytes, int unit) {
        return (bytes + unit - 1) & -unit;
    }
}
