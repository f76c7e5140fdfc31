package org.jdapl.benchmarks.duel;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.MessageHandler;
import org.jdapl.channel.MessageView;
import org.jdapl.channel.Network;

/**
 * A message channel on {@code scif0}, with the default options. It uses {@code trySend} and {@code poll} for the messages that
 * those take in one step, and the blocking calls for longer ones.
 */
final class ChannelLink implements Link, MessageHandler {
    private static final int BATCH = 256;
    private static final int PAGE = 4096;

    private final ByteBuffer in = aligned();
    private final ByteBuffer out = aligned();
    private final boolean leader;
    private final MessageChannel channel;
    private final int maxTrySendSize;
    private long received;
    private long taken;

    ChannelLink(Network network, Partner partner) throws IOException, InterruptedException {
        leader = partner.leads();
        if (leader) {
            try (ChannelListener listener = network.listen(0)) {
                partner.tell(listener.port());
                channel = listener.accept(TIMEOUT).orElseThrow();
            }
        } else {
            channel = network.connect("localhost:" + partner.listen(), TIMEOUT);
        }
        maxTrySendSize = channel.maxTrySendSize();
    }

    @Override
    public void onMessage(MessageView message) {
        message.get(0, in, 0, message.length());
        received++;
    }

    @Override
    public void roundTrips(int size, int count) throws IOException {
        out.limit(size);
        for (int i = 0; i < count; i++) {
            if (leader) {
                send();
                receive(1);
            } else {
                receive(1);
                send();
            }
        }
    }

    @Override
    public void stream(int size, int count) throws IOException {
        out.limit(leader ? size : Long.BYTES);
        if (size > maxTrySendSize) {
            streamLong(count);
        } else if (leader) {
            for (int i = 0; i < count; i++) {
                send();
            }
        } else {
            receive(count);
        }
        if (leader) {
            receive(1);
        } else {
            send();
        }
    }

    private void streamLong(int count) throws IOException {
        try {
            for (int i = 0; i < count; i++) {
                if (leader ? !channel.send(out, TIMEOUT) : channel.receive(in.clear(), TIMEOUT) < 0) {
                    throw new IOException("the other side has stalled");
                }
            }
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }

    private void send() throws IOException {
        while (!channel.trySend(out)) {
            Thread.onSpinWait();
        }
    }

    private void receive(int count) throws IOException {
        for (taken += count; received < taken; ) {
            channel.poll(this, BATCH);
        }
    }

    private static ByteBuffer aligned() {
        return ByteBuffer.allocateDirect(HUGE_BYTES + PAGE).alignedSlice(PAGE);
    }
}
