package org.jdapl.tools.pair;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.internal.value.Durations;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Daemons;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the peer still runs. A side that only receives RDMA writes sees nothing for as long as the test lasts,
 * so each side sends a byte at intervals on the socket of the address record. C's programs send none and read none,
 * so of them only the end of the socket is noticed. Nothing here allocates while the peer runs.
 */
final class Heartbeat {
    static final Duration MIN_TIMEOUT = Duration.ofSeconds(1);

    private static final long INTERVAL_NANOS = MIN_TIMEOUT.toNanos() / 2;
    private static final long CHECK_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A peer that exits normally may close the socket before its last DAT event has arrived here. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final SocketChannel channel;
    private final Duration timeout;
    private final ByteBuffer discarded = ByteBuffer.allocateDirect(AddressRecord.BYTES);
    private long checkedAt = System.nanoTime();
    private boolean peerBeats;
    private long silentNanos;
    private @Nullable String end;

    Heartbeat(SocketChannel channel, Duration timeout) {
        this.channel = channel;
        this.timeout = timeout;
    }

    /** Beats until the socket closes. No record may be sent afterwards. */
    void start() {
        ByteBuffer beat = ByteBuffer.allocateDirect(1);
        Daemons.start("heartbeat", () -> {
            try {
                while (true) {
                    channel.write(beat.clear());
                    LockSupport.parkNanos(INTERVAL_NANOS);
                }
            } catch (IOException closed) {
                // The thread that reads the socket reports its end.
            }
        });
    }

    /**
     * Fails once the peer has been gone for the grace period, or silent for the timeout. The call is cheap enough for a
     * polling loop. It discards input, so no record can be received afterwards.
     */
    void requirePeer() {
        long elapsed = System.nanoTime() - checkedAt;
        if (end != null) {
            if (elapsed > GRACE_NANOS) {
                throw new CommandException(end);
            }
        } else if (elapsed > CHECK_INTERVAL_NANOS) {
            checkedAt += elapsed;
            // A long gap between checks does not count, since this process may have been stopped along with the peer.
            silentNanos += Math.min(elapsed, INTERVAL_NANOS);
            read();
            if (peerBeats && end == null && silentNanos > timeout.toNanos()) {
                throw new CommandException(
                        "the peer has sent no heartbeat for " + Durations.seconds(timeout) + " (--timeout)");
            }
        }
    }

    /** Waits, for at most the timeout, until the peer has closed the socket. */
    void awaitEnd() throws InterruptedException {
        long start = System.nanoTime();
        for (read(); end == null; read()) {
            if (System.nanoTime() - start > timeout.toNanos()) {
                throw new CommandException(
                        "the peer has not finished after " + Durations.seconds(timeout) + " (--timeout)");
            }
            Thread.sleep(OutOfBandSocket.RETRY_MILLIS);
        }
    }

    private void read() {
        try {
            int count;
            do {
                count = channel.read(discarded.clear());
                if (count > 0) {
                    peerBeats = true;
                    silentNanos = 0;
                }
            } while (count == discarded.capacity());
            if (count < 0) {
                end = "the peer has exited";
            }
        } catch (IOException e) {
            end = "the peer has exited or cannot be reached: " + e.getMessage();
        }
    }
}
