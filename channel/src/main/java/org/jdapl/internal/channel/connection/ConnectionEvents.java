package org.jdapl.internal.channel.connection;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.Operation;
import org.jdapl.internal.channel.endpoint.ChannelControl;
import org.jdapl.internal.channel.endpoint.ChannelEndpoint;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.endpoint.IwarpSender;
import org.jdapl.internal.channel.rdma.Exposures;
import org.jdapl.internal.channel.ring.RingRegion;
import org.jdapl.internal.channel.ring.StagedWriter;
import org.jspecify.annotations.Nullable;

/** Takes the events of one connection's endpoint, on whichever thread leads. It never blocks. */
final class ConnectionEvents {
    private final Connection connection;
    private final ChannelEndpoint endpoint;
    private final Handshake handshake;
    private final @Nullable IwarpSender iwarp;

    /** The reason of the first operation that failed, which the terminal event may not repeat. */
    private String firstError = "";

    ConnectionEvents(Connection connection, ChannelEndpoint endpoint, Handshake handshake) {
        this.connection = connection;
        this.endpoint = endpoint;
        this.handshake = handshake;
        iwarp = endpoint.iwarpSender();
    }

    void onEvent(Event event) {
        if (event.type() == EventType.COMPLETION) {
            completed(event);
        } else if (event.type() == EventType.ESTABLISHED) {
            handshake.established(event.privateData());
        } else if (event.type().isTerminal()) {
            ended(event);
            connection.stopDelivery();
        }
    }

    private void completed(Event event) {
        int cookie = (int) event.cookie();
        if (event.status() != CompletionStatus.SUCCESS) {
            if (event.status() != CompletionStatus.FLUSHED && firstError.isEmpty()) {
                firstError = event.reason();
            }
        } else if (cookie >= 0) {
            received(event, cookie);
        } else if (cookie == ChannelEndpoint.RING_WRITE) {
            ((StagedWriter) connection.writer()).writeCompleted();
        } else if (cookie == ChannelEndpoint.TRANSFER) {
            connection.transfers().pieceCompleted();
        } else if (cookie == ChannelEndpoint.CONTROL) {
            endpoint.controlSent();
            handshake.controlSent();
        } else if (cookie == ChannelEndpoint.PROBE) {
            endpoint.probeCompleted();
            handshake.probeCompleted();
        } else if (cookie == ChannelEndpoint.COUNTED_SEND && iwarp != null) {
            for (int writes = iwarp.sendCompleted(); writes > 0; writes--) {
                ((StagedWriter) connection.writer()).writeCompleted();
            }
        } else if (cookie == ChannelEndpoint.DELIVERY_PROOF) {
            endpoint.proofCompleted();
        }
    }

    private void received(Event event, int index) {
        long length = event.length();
        if (event.operation() == Operation.RECEIVE_IMMEDIATE) {
            recordsArrived(length, event.immediateData());
        } else if (length == IwarpSender.NOTICE_BYTES && iwarp != null) {
            noticeArrived(iwarp, index);
        } else if (length == 0) {
            connection.listener().readable();
            connection.listener().writable();
        } else {
            ChannelControl message = endpoint.controlIn(index, length);
            if (message == null || !obey(message) || endpoint.queuedControls() > 4 * Exposures.MAX_OPEN) {
                connection.violation("it sent a control message that is malformed or unexpected");
            }
        }
        endpoint.repostReceive(index);
    }

    private void noticeArrived(IwarpSender sender, int index) {
        long written = sender.takeNotice(index);
        if (written < 0) {
            connection.violation("it sent a flow-control notice with invalid counts");
        } else {
            recordsArrived(written, sender.ringCreditIn(index));
            handshake.noticeArrived();
        }
    }

    private void recordsArrived(long length, int credit) {
        if (length > 0) {
            connection.reader().bytesArrived(length);
            connection.listener().readable();
        }
        if (connection.startedWriter() instanceof StagedWriter staged && staged.creditArrived(credit)) {
            connection.listener().writable();
        }
    }

    /** Returns false if the message breaks the protocol. */
    private boolean obey(ChannelControl message) {
        return switch (message.type()) {
            case ChannelControl.READY -> {
                handshake.peerReady(message.value() == 1);
                yield true;
            }
            case ChannelControl.WITHDRAW -> connection.transfers().withdraw(message.exposure());
            case ChannelControl.WITHDRAWN -> {
                connection.exposures().peerHasStopped(message.exposure());
                yield true;
            }
            case ChannelControl.FETCH, ChannelControl.STORE ->
                connection.exposures().serve(message);
            case ChannelControl.ANSWER -> connection.transfers().answered(message.value());
            default -> false;
        };
    }

    private void ended(Event event) {
        if (endpoint.region().peersMark() == RingRegion.MARK_CLOSED || connection.isPeerExiting()) {
            connection.peerHasClosed();
            return;
        }
        String detail = firstError.isEmpty() ? event.reason() : firstError;
        String reason;
        if (event.type() == EventType.PEER_REJECTED) {
            reason = Hello.Rejection.describe(event.privateData());
        } else if (event.type() != EventType.DISCONNECTED && event.type() != EventType.BROKEN) {
            reason = detail;
        } else if (event.type() == EventType.DISCONNECTED && firstError.isEmpty()) {
            reason = "the peer " + connection.peerName() + " has died, or has aborted the channel: " + detail;
        } else if (detail.contains(connection.peerName())) {
            reason = "the connection is lost: " + detail;
        } else {
            reason = "the connection to the peer " + connection.peerName() + " is lost: " + detail;
        }
        boolean declined =
                event.type() == EventType.PEER_REJECTED && Hello.Rejection.DECLINED.isIn(event.privateData());
        connection.end(new Failure(declined ? Failure.Kind.DECLINED : Failure.Kind.PEER_LOST, reason));
    }
}
