package org.jdapl.benchmarks.duel;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.Messenger;

/**
 * A messenger on {@code scif0}, with the default options. One thread sends from a direct buffer, and waits for the futures by
 * {@code join}.
 */
final class MessengerLink implements Link, AutoCloseable {
    private static final String LEADER = "leader";
    private static final String FOLLOWER = "follower";
    private static final int TAG = 1;

    /** A stream has at most this many sends pending. */
    private static final int PENDING = 256;

    private final ByteBuffer out = ByteBuffer.allocateDirect(MAX_BYTES);
    private final CompletableFuture<?>[] sends = new CompletableFuture<?>[PENDING];
    private final boolean leader;
    private final String peer;
    private final Messenger messenger;

    private boolean recycles;

    MessengerLink(InterfaceAdapter adapter, Partner partner) throws IOException {
        leader = partner.leads();
        peer = leader ? FOLLOWER : LEADER;
        messenger = Messenger.open(adapter, leader ? LEADER : FOLLOWER);
        if (leader) {
            String contact = messenger.listen(0).toString();
            partner.tell(Integer.parseInt(contact.substring(contact.lastIndexOf(':') + 1)));
            receive(0);
        } else {
            messenger.setPeer(LEADER, Contact.of("localhost:" + partner.listen()));
            messenger.send(LEADER, TAG).join();
        }
    }

    /** Sets whether the receiver gives each message's array back. */
    MessengerLink recycling(boolean on) {
        recycles = on;
        return this;
    }

    @Override
    public void roundTrips(int size, int count) {
        out.limit(size);
        for (int i = 0; i < count; i++) {
            if (leader) {
                CompletableFuture<Void> unused = messenger.send(peer, TAG, out);
                receive(size);
            } else {
                receive(size);
                CompletableFuture<Void> unused = messenger.send(peer, TAG, out);
            }
        }
    }

    @Override
    public void stream(int size, int count) {
        out.limit(size);
        if (leader) {
            for (int i = 0; i < count; i++) {
                if (i >= PENDING) {
                    sends[i % PENDING].join();
                }
                sends[i % PENDING] = messenger.send(peer, TAG, out);
            }
            receive(0);
        } else {
            for (int i = 0; i < count; i++) {
                receive(size);
            }
            messenger.send(peer, TAG).join();
        }
    }

    @Override
    public void close() {
        messenger.close();
    }

    private void receive(int size) {
        Message message = messenger.receive(peer, TAG).join();
        if (message.payload().remaining() != size) {
            throw new IllegalStateException("expected " + size + " bytes, but got a " + message);
        }
        if (recycles) {
            message.recycle();
        }
    }
}
