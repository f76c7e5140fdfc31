package org.jdapl.internal.channel.rdma;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.channel.endpoint.ChannelControl;
import org.jdapl.internal.channel.endpoint.ChannelEndpoint;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.common.buffer.RangeSet;
import org.jdapl.internal.common.os.Futures;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the reads and writes of one connection, in the order of their calls. Each is cut into <em>pieces</em>, of which
 * a few are under way at a time, and the rest wait here. A piece of a served exposure goes alone, because it needs the
 * owner's one bounce buffer.
 *
 * <p>Every piece passes through this side's bounce buffer. RDMA on the application's own buffer could not be called back after a
 * timeout, short of breaking the connection.
 */
public final class TransferQueue {
    private static final int SLOT_BYTES = Exposures.BOUNCE_BYTES / ChannelEndpoint.MAX_TRANSFERS;

    /** A part of a transfer, and its place in the bounce buffer. */
    private record Piece(Transfer transfer, int start, int length, int slot) {}

    /** The peer waits for an answer until this many pieces have finished. */
    private record Withdrawal(long exposure, long pieces) {}

    private final NetworkContext context;
    private final ChannelEndpoint endpoint;
    private final BounceRegion bounce;

    @GuardedBy("this")
    private final Queue<Transfer> waiting = new ArrayDeque<>(0);

    @GuardedBy("this")
    private final Queue<Piece> underWay = new ArrayDeque<>(0);

    @GuardedBy("this")
    private final Queue<Withdrawal> withdrawals = new ArrayDeque<>(0);

    @GuardedBy("this")
    private final RangeSet withdrawn = new RangeSet();

    /** The last piece, if the endpoint has had no room for it. */
    @GuardedBy("this")
    private @Nullable Piece unposted;

    @GuardedBy("this")
    private boolean retryScheduled;

    @GuardedBy("this")
    private boolean awaitsAnswer;

    @GuardedBy("this")
    private long finishedPieces;

    /** Completes when nothing is left to do, and is null while that is so. */
    @GuardedBy("this")
    private @Nullable CompletableFuture<Void> busy;

    @GuardedBy("this")
    private @Nullable Failure failure;

    public TransferQueue(NetworkContext context, ChannelEndpoint endpoint) {
        this.context = context;
        this.endpoint = endpoint;
        bounce = context.isIwarp()
                // There the peer writes the answer to a read. It is the only peer of this zone.
                ? new BounceRegion(endpoint.zone(), Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE)
                : new BounceRegion(endpoint.zone(), Privilege.LOCAL_WRITE);
    }

    /** Queues a transfer of a buffer's remaining bytes, whose range in the exposure has been checked. */
    public CompletableFuture<Void> start(boolean read, ExposureKey key, long offset, ByteBuffer buffer) {
        Transfer transfer = new Transfer(this, read, key, offset, buffer.slice());
        bounce.region();
        synchronized (this) {
            if (busy == null) {
                busy = new CompletableFuture<>();
                context.progress().addFollower();
            }
            waiting.add(transfer);
            advance();
        }
        return transfer;
    }

    /** Returns a future that completes when the transfers so far have finished. */
    public synchronized CompletableFuture<Void> idle() {
        return busy == null ? Futures.done() : busy;
    }

    /** Takes the successful completion of the oldest piece. */
    public synchronized void pieceCompleted() {
        Piece piece = underWay.peek();
        if (piece == null) {
            return;
        }
        Transfer transfer = piece.transfer();
        if (transfer.key.served() && !transfer.read) {
            ask(ChannelControl.STORE, piece);
            return;
        }
        if (transfer.read && transfer.error == null) {
            copy(piece);
        }
        finishPiece();
        advance();
    }

    /** Takes the answer to a fetch or a store. Returns false if none was due. */
    public synchronized boolean answered(int answer) {
        Piece piece = underWay.peek();
        if (!awaitsAnswer || piece == null) {
            return failure != null;
        }
        awaitsAnswer = false;
        Transfer transfer = piece.transfer();
        if (answer == ChannelControl.DONE && transfer.read) {
            unposted = piece;
        } else {
            if (answer != ChannelControl.DONE) {
                transfer.fail(
                        answer == ChannelControl.NOT_EXPOSED
                                ? withdrawnError()
                                : refusal("the peer could not copy the exposed bytes;"
                                        + " one possible cause is a truncated file"));
            }
            finishPiece();
        }
        advance();
        return true;
    }

    /** Takes the peer's notice of a withdrawal. Returns false if the peer has exceeded its limit on exposures. */
    public synchronized boolean withdraw(long exposure) {
        if (exposure < 1 || exposure == Long.MAX_VALUE) {
            return false;
        }
        withdrawn.add(new RangeSet.Range(exposure, exposure + 1));
        withdrawals.add(new Withdrawal(exposure, finishedPieces + underWay.size()));
        advance();
        return Math.max(withdrawn.rangeCount(), withdrawals.size()) <= 2 * Exposures.MAX_OPEN;
    }

    /** Fails all transfers, and those that come later. */
    public synchronized void end(Failure cause) {
        failure = cause;
        unposted = null;
        awaitsAnswer = false;
        withdrawals.clear();
        while (!underWay.isEmpty()) {
            underWay.element().transfer().fail(context.exceptions().apply(cause));
            finishPiece();
        }
        advance();
    }

    private synchronized void advance() {
        while (postLastPiece() && startPiece()) {
            // Each round has begun a piece, or ended a transfer.
        }
        while (!withdrawals.isEmpty() && withdrawals.element().pieces() <= finishedPieces) {
            endpoint.send(new ChannelControl(
                    ChannelControl.WITHDRAWN, 0, withdrawals.remove().exposure(), 0));
        }
        if (busy != null && waiting.isEmpty() && underWay.isEmpty()) {
            context.progress().removeFollower();
            busy.complete(null);
            busy = null;
        }
    }

    /** Returns false if the first transfer has to wait, or there is none. */
    @GuardedBy("this")
    private boolean startPiece() {
        Transfer transfer = waiting.peek();
        if (transfer == null) {
            return false;
        }
        if (failure != null) {
            transfer.fail(context.exceptions().apply(failure));
        } else if (withdrawn.contains(transfer.key.number())) {
            transfer.fail(withdrawnError());
        }
        if (transfer.error != null || transfer.remaining() == 0) {
            dequeue();
            return true;
        }
        if (!mayStart(transfer)) {
            return false;
        }
        boolean served = transfer.key.served();
        int most = served ? Exposures.BOUNCE_BYTES : SLOT_BYTES;
        int slot = served ? 0 : (int) ((finishedPieces + underWay.size()) % ChannelEndpoint.MAX_TRANSFERS) * SLOT_BYTES;
        Piece piece = new Piece(transfer, transfer.started, Math.min(most, transfer.remaining()), slot);
        if (!transfer.read && !copy(piece)) {
            return true;
        }
        transfer.started += piece.length();
        transfer.unfinishedPieces++;
        underWay.add(piece);
        if (served && transfer.read) {
            ask(ChannelControl.FETCH, piece);
        } else {
            unposted = piece;
        }
        if (transfer.remaining() == 0) {
            dequeue();
        }
        return true;
    }

    /** A device may let a write overtake an earlier read, so a write waits for those. */
    @GuardedBy("this")
    private boolean mayStart(Transfer next) {
        for (Piece piece : underWay) {
            Transfer earlier = piece.transfer();
            if (next.key.served() || earlier.key.served() || (earlier.read && !next.read)) {
                return false;
            }
        }
        return underWay.size() < ChannelEndpoint.MAX_TRANSFERS;
    }

    /** Tells whether every piece has been posted. */
    @GuardedBy("this")
    private boolean postLastPiece() {
        Piece piece = unposted;
        if (piece == null) {
            return true;
        }
        Transfer transfer = piece.transfer();
        try {
            if (endpoint.postTransfer(
                    transfer.read,
                    bounce.region(),
                    piece.slot(),
                    piece.length(),
                    transfer.key.region(),
                    transfer.key.served() ? 0 : transfer.offset + piece.start())) {
                unposted = null;
                return true;
            }
        } catch (DatException e) {
            // The connection is closing, and its end fails the piece.
            if (e.type() != ReturnType.INVALID_HANDLE) {
                throw e;
            }
            return false;
        }
        if (!retryScheduled) {
            retryScheduled = true;
            context.tasks().runLater(ChannelEndpoint.RETRY_NANOS, this::retry);
        }
        return false;
    }

    private synchronized void retry() {
        retryScheduled = false;
        advance();
    }

    @GuardedBy("this")
    private void ask(int type, Piece piece) {
        awaitsAnswer = true;
        Transfer transfer = piece.transfer();
        endpoint.send(new ChannelControl(type, piece.length(), transfer.key.number(), transfer.offset + piece.start()));
    }

    /** Copies a piece between the application's buffer and the bounce buffer. Returns false if that fails its transfer. */
    private boolean copy(Piece piece) {
        Transfer transfer = piece.transfer();
        try {
            if (!transfer.read) {
                bounce.bytes().put(piece.slot(), transfer.bytes, piece.start(), piece.length());
            } else {
                transfer.bytes.put(piece.start(), bounce.bytes(), piece.slot(), piece.length());
            }
            return true;
        } catch (RuntimeException | InternalError e) {
            transfer.fail(e);
            return false;
        }
    }

    @GuardedBy("this")
    private void finishPiece() {
        Piece piece = underWay.remove();
        Transfer transfer = piece.transfer();
        finishedPieces++;
        transfer.unfinishedPieces--;
        if (transfer.error == null) {
            (transfer.read
                            ? context.totals().remoteBytesRead()
                            : context.totals().remoteBytesWritten())
                    .addAndGet(piece.length());
        }
        completeIfDone(transfer);
    }

    @GuardedBy("this")
    private void dequeue() {
        Transfer transfer = waiting.remove();
        transfer.queued = false;
        completeIfDone(transfer);
    }

    private void completeIfDone(Transfer transfer) {
        if (!transfer.queued && transfer.unfinishedPieces == 0) {
            context.callbacks().execute(transfer::publish);
        }
    }

    private Exception withdrawnError() {
        return refusal("the peer has withdrawn the exposed memory");
    }

    private Exception refusal(String reason) {
        return context.exceptions().apply(Failure.refused(reason));
    }
}
