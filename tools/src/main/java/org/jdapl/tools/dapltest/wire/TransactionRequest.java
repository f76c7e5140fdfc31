package org.jdapl.tools.dapltest.wire;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jdapl.tools.cli.CommandException;

/**
 * Asks for a transaction test, which repeats a list of operations on each endpoint of each thread.
 *
 * @param endpoints of each thread
 * @param reserved whether the server listens by reserved service points
 * @param transfers with {@code validates}, these end with {@link #FOR_VALIDATION}
 */
public record TransactionRequest(
        long iterations,
        int threads,
        int endpoints,
        boolean reserved,
        boolean validates,
        boolean polling,
        List<TestTransfer> transfers)
        implements TestRequest {
    public static final int MAX_TRANSFERS = 100;

    /** The messages that {@code -V} appends, between which each side checks its buffers while its peer waits. */
    public static final List<TestTransfer> FOR_VALIDATION = Stream.of(true, false, true)
            .map(byServer -> new TestTransfer(byServer, TransferKind.SR, TestTransfer.DEFAULT_SEGMENT_SIZE, 1, false))
            .toList();

    private static final int ITERATIONS = 264;
    private static final int THREADS = 268;
    private static final int ENDPOINTS = 272;
    private static final int RESERVED = 280;
    private static final int DEBUG = 284;
    private static final int VALIDATES = 288;
    private static final int POLLING = 292;
    private static final int QUALIFIER = 296;
    private static final int ENTRY = 304;
    private static final int QUALITY = 560;
    private static final int TRANSFER_COUNT = 564;
    private static final int TRANSFERS = 568;

    /** Throws a {@link CommandException} for a test that cannot run. */
    public TransactionRequest {
        transfers = List.copyOf(transfers);
        WireFields.requireCount("the iterations (-i)", iterations, WireFields.MAX_UNSIGNED);
        WireFields.requireCount("the threads (-t)", Integer.toUnsignedLong(threads), MAX_CONNECTIONS);
        WireFields.requireCount("the endpoints of a thread (-w)", Integer.toUnsignedLong(endpoints), MAX_CONNECTIONS);
        WireFields.requireCount("the connections (-t times -w)", (long) threads * endpoints, MAX_CONNECTIONS);
        requireTransferCount(transfers.size(), validates);
        List<Boolean> senders = transfers.stream()
                .filter(TestTransfer::isSend)
                .map(TestTransfer::byServer)
                .toList();
        if (!senders.contains(true) || !senders.contains(false)) {
            throw new CommandException(
                    "the operations must include a 'client SR' and a 'server SR', which keep the two sides in step;"
                            + " -V adds them");
        }
        if (validates && !endsForValidation(transfers)) {
            throw new CommandException("the operations do not end with the three that -V adds");
        }
    }

    static TransactionRequest decode(byte[] bytes) {
        ByteBuffer message = WireFields.wrap(bytes);
        long count = WireFields.unsigned(message, TRANSFER_COUNT);
        boolean validates = message.getInt(VALIDATES) != 0;
        requireTransferCount(count, validates);
        List<TestTransfer> transfers = new ArrayList<>();
        message.position(TRANSFERS);
        while (transfers.size() < count) {
            boolean byServer = message.getInt() != 0;
            TransferKind kind = TransferKind.ofCode(message.getInt());
            long segments = Integer.toUnsignedLong(message.getInt());
            long segmentSize = Integer.toUnsignedLong(message.getInt());
            transfers.add(new TestTransfer(byServer, kind, segmentSize, segments, message.getInt() != 0));
        }
        return new TransactionRequest(
                WireFields.unsigned(message, ITERATIONS),
                message.getInt(THREADS),
                message.getInt(ENDPOINTS),
                message.getInt(RESERVED) != 0,
                validates,
                message.getInt(POLLING) != 0,
                transfers);
    }

    @Override
    public int connections() {
        return threads * endpoints;
    }

    /** Returns how many operations, from the first on, have their bytes checked. */
    public int checkedTransfers() {
        return validates ? transfers.size() - FOR_VALIDATION.size() : 0;
    }

    @Override
    public ByteBuffer encode(ClientFlags flags) {
        ByteBuffer message = WireFields.withHeader();
        WireFields.putText(message, flags.server());
        WireFields.putText(message.position(ENTRY), flags.entry());
        message.putInt(ITERATIONS, (int) iterations)
                .putInt(THREADS, threads)
                .putInt(ENDPOINTS, endpoints)
                .putInt(RESERVED, WireFields.flag(reserved))
                .putInt(DEBUG, WireFields.flag(flags.debug()))
                .putInt(VALIDATES, WireFields.flag(validates))
                .putInt(POLLING, WireFields.flag(polling))
                .putLong(QUALIFIER, flags.qualifier())
                .putInt(QUALITY, flags.quality())
                .putInt(TRANSFER_COUNT, transfers.size())
                .position(TRANSFERS);
        for (TestTransfer transfer : transfers) {
            message.putInt(WireFields.flag(transfer.byServer()))
                    .putInt(transfer.kind().code())
                    .putInt((int) transfer.segments())
                    .putInt((int) transfer.segmentSize())
                    .putInt(WireFields.flag(transfer.reapsOnReceive()));
        }
        return message;
    }

    private static void requireTransferCount(long count, boolean validates) {
        WireFields.requireCount(
                "the number of operations" + (validates ? ", with the three that -V adds," : ""), count, MAX_TRANSFERS);
    }

    private static boolean endsForValidation(List<TestTransfer> transfers) {
        int checked = transfers.size() - FOR_VALIDATION.size();
        return checked >= 0 && transfers.subList(checked, transfers.size()).equals(FOR_VALIDATION);
    }
}
