package org.jdapl.tools.dapltest.wire;

import java.nio.ByteBuffer;
import java.util.List;
import org.jdapl.tools.cli.CommandException;

/**
 * Asks for a performance test, in which the client times one RDMA operation.
 *
 * @param pipeline the most operations in flight
 * @param polling whether the client polls in the first phase
 */
public record PerformanceRequest(long iterations, long pipeline, boolean polling, TestTransfer transfer)
        implements TestRequest {
    /** The pipeline of a client that leaves the limit to its adapter. */
    public static final long ANY_PIPELINE = WireFields.MAX_UNSIGNED;

    private static final int POLLING = 528;
    private static final int ITERATIONS = 532;
    private static final int PIPELINE = 536;
    private static final int KIND = 540;
    private static final int SEGMENT_SIZE = 544;
    private static final int SEGMENTS = 548;
    private static final int QUALIFIER = 556;

    /** Throws a {@link CommandException} for a test that cannot run. */
    public PerformanceRequest {
        WireFields.requireCount("the iterations (-i)", iterations, WireFields.MAX_UNSIGNED);
        WireFields.requireCount("the pipeline (-p)", pipeline, ANY_PIPELINE);
        if (transfer.isSend()) {
            throw new CommandException("the performance test takes RW or RR, not SR");
        }
    }

    static PerformanceRequest decode(byte[] bytes) {
        ByteBuffer message = WireFields.wrap(bytes);
        return new PerformanceRequest(
                WireFields.unsigned(message, ITERATIONS),
                WireFields.unsigned(message, PIPELINE),
                message.getInt(POLLING) != 0,
                new TestTransfer(
                        false,
                        TransferKind.ofCode(message.getInt(KIND)),
                        WireFields.unsigned(message, SEGMENT_SIZE),
                        WireFields.unsigned(message, SEGMENTS),
                        false));
    }

    @Override
    public int connections() {
        return 1;
    }

    @Override
    public List<TestTransfer> transfers() {
        return List.of(transfer);
    }

    @Override
    public ByteBuffer encode(ClientFlags flags) {
        ByteBuffer message = WireFields.withHeader();
        WireFields.putText(message, flags.server());
        WireFields.putText(message, flags.entry());
        return message.putInt(flags.quality())
                .putInt(WireFields.flag(flags.debug()))
                .putInt(POLLING, WireFields.flag(polling))
                .putInt(ITERATIONS, (int) iterations)
                .putInt(PIPELINE, (int) pipeline)
                .putInt(KIND, transfer.kind().code())
                .putInt(SEGMENT_SIZE, (int) transfer.segmentSize())
                .putInt(SEGMENTS, (int) transfer.segments())
                .putLong(QUALIFIER, flags.qualifier());
    }
}
