package org.jdapl.tools.perf.workload;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.MessageHandler;
import org.jdapl.channel.MessageView;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.pair.EventWaiter;
import org.jdapl.tools.pair.SpinWait;

/**
 * A ping-pong or a stream on a message channel. It spins on {@code trySend} and {@code poll}, unless the test is to block or
 * the messages are too long for those.
 */
final class ChannelWorkload extends Workload implements MessageHandler {
    /** A timeout would start a long message afresh. The wait ends anyway if the peer dies. */
    private static final Duration SEND_TIMEOUT = Duration.ofDays(1);

    private final MessageChannel channel;
    private final boolean roundTrips;
    private final ByteBuffer source;
    private final ByteBuffer target;
    private boolean blocking;
    private int size;
    private long transfer;
    private long end;

    ChannelWorkload(PerfConnection connection) {
        super(connection);
        channel = connection.channel();
        roundTrips = connection.config().test().isRoundTrip();
        source = outgoing.view(0, (int) outgoing.length());
        target = incoming.view(0, (int) incoming.length());
    }

    @Override
    public void prepare(Iteration pass) {
        super.prepare(pass);
        size = pass.size();
        transfer = pass.first();
        end = transfer + pass.steps();
        blocking = connection.config().blocking() || size > channel.maxTrySendSize();
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        try {
            send(size);
            if (roundTrips || last) {
                receive(roundTrips ? size : 0);
            }
            transfer++;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** The last message of a stream gets an empty answer. */
    @Override
    void serveStep() throws InterruptedException {
        try {
            receive(size);
            if (roundTrips || transfer + 1 == end) {
                send(roundTrips ? size : 0);
            }
            transfer++;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void onMessage(MessageView message) {
        requireLength(message.length(), target.remaining());
        message.copyTo(target);
    }

    private void send(int length) throws IOException, InterruptedException {
        select(source, length);
        for (long spins = 0; !(blocking ? channel.send(source, SEND_TIMEOUT) : channel.trySend(source)); spins++) {
            pause(spins);
        }
    }

    private void receive(int length) throws IOException, InterruptedException {
        select(target, length);
        if (!blocking) {
            for (long spins = 0; channel.poll(this, 1) == 0; spins++) {
                pause(spins);
            }
            return;
        }
        int received;
        while ((received = channel.receive(target, EventWaiter.CHECK_INTERVAL)) < 0) {
            connection.requirePeer();
        }
        requireLength(received, length);
    }

    private void select(ByteBuffer buffer, int length) {
        int offset = connection.buffers().offsetOf(transfer);
        buffer.limit(offset + length).position(offset);
    }

    private void pause(long spins) {
        if (SpinWait.pause(spins)) {
            connection.requirePeer();
        }
    }

    private static void requireLength(int length, int expected) {
        if (length != expected) {
            throw new CommandException("a message has " + length + " bytes, not " + expected);
        }
    }

    private static CommandException failure(IOException cause) {
        return new CommandException("the connection ended before the test did", cause);
    }
}
