package org.jdapl.tests.conformance.channel;

import static org.jdapl.tests.support.Buffers.direct;
import static org.jdapl.tests.support.Waiting.TIMEOUT;

import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.zip.CRC32C;
import org.jdapl.channel.ChannelException;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.ChannelSelector;
import org.jdapl.channel.Claim;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.MessageHandler;
import org.jdapl.channel.Network;
import org.jdapl.channel.NetworkOptions;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tests.support.Buffers;
import org.jdapl.tests.support.TestEndpoint;

/** One end of {@link ChannelModelTest}, in this process or another. It does as it is told, and reports what it saw. */
final class ModelParty {
    /** A message: its bytes follow from the two numbers. */
    record Item(int length, long seed, Sending way) implements Serializable {
        ByteBuffer bytes() {
            return Buffers.bytes(length, seed);
        }

        String digest() {
            return digestOf(bytes());
        }
    }

    /** The ways to send. The last two take only messages of one step. */
    enum Sending {
        HEAP,
        DIRECT,
        ASYNC,
        TRY,
        CLAIM
    }

    enum Receiving {
        COPY,
        INTO,
        POLL,
        ASYNC,
        SELECT
    }

    private final Network network;
    private final ChannelListener listener;
    private MessageChannel channel;

    private ModelParty(InterfaceAdapter adapter, int ringSize) throws IOException {
        network =
                Network.on(adapter, NetworkOptions.builder().ringSize(ringSize).build());
        listener = network.listen(0);
    }

    /** Makes a party, which later steps find at the test endpoint. */
    static void start(TestEndpoint place, int ringSize) throws IOException {
        place.zone().setAttachment(new ModelParty(place.adapter(), ringSize));
    }

    static ModelParty at(TestEndpoint place) {
        return (ModelParty) place.zone().attachment();
    }

    String address() {
        return listener.address();
    }

    void connect(String address) throws IOException, InterruptedException {
        channel = network.connect(address, TIMEOUT);
    }

    void accept() throws IOException, InterruptedException {
        channel = listener.accept(TIMEOUT).orElseThrow();
    }

    MessageChannel channel() {
        return channel;
    }

    void stop() throws IOException {
        network.close();
    }

    /** Sends the items until one finds no room in time, and returns how many were sent. */
    int send(List<Item> items, Duration timeout) throws Exception {
        int count = 0;
        while (count < items.size()
                && send(items.get(count).bytes(), items.get(count).way(), timeout)) {
            count++;
        }
        return count;
    }

    /** Returns the digests of up to a number of messages, and then the name of the exception if one came instead. */
    List<String> receive(int count, Receiving way, Duration timeout, int longest) throws Exception {
        List<String> seen = new ArrayList<>();
        try {
            for (boolean more = true; more && seen.size() < count; ) {
                Optional<ByteBuffer> message = receive(way, timeout, longest);
                message.ifPresent(bytes -> seen.add(digestOf(bytes)));
                more = message.isPresent();
            }
        } catch (ChannelException e) {
            seen.add(e.getClass().getSimpleName());
        }
        return seen;
    }

    private boolean send(ByteBuffer message, Sending way, Duration timeout) throws Exception {
        if (way == Sending.ASYNC) {
            return isInTime(channel.sendAsync(message), timeout);
        }
        if (way == Sending.HEAP || way == Sending.DIRECT || message.remaining() > channel.maxTrySendSize()) {
            return channel.send(way == Sending.DIRECT ? direct(message) : message, timeout);
        }
        Claim claim = new Claim();
        byte[] array = new byte[message.remaining()];
        message.get(0, array);
        for (long start = System.nanoTime(); System.nanoTime() - start < timeout.toNanos(); Thread.sleep(1)) {
            if (way == Sending.TRY && channel.trySend(array, 0, array.length)) {
                return true;
            }
            if (way == Sending.CLAIM && channel.tryClaim(message.remaining(), claim)) {
                claim.put(0, message).commit();
                return true;
            }
        }
        return false;
    }

    private Optional<ByteBuffer> receive(Receiving way, Duration timeout, int longest) throws Exception {
        return switch (way) {
            case COPY -> channel.receive(timeout);
            case INTO -> {
                ByteBuffer target = ByteBuffer.allocate(longest);
                yield channel.receive(target, timeout) < 0 ? Optional.empty() : Optional.of(target.flip());
            }
            case ASYNC -> {
                CompletableFuture<ByteBuffer> future = channel.receiveAsync();
                yield isInTime(future, timeout) ? Optional.of(future.get()) : Optional.empty();
            }
            case POLL, SELECT -> poll(way == Receiving.SELECT, timeout);
        };
    }

    private Optional<ByteBuffer> poll(boolean selects, Duration timeout) throws IOException, InterruptedException {
        List<ByteBuffer> got = new ArrayList<>();
        MessageHandler keep = message -> got.add(ByteBuffer.wrap(message.toByteArray()));
        try (ChannelSelector selector = network.openSelector()) {
            selector.onReadable(channel, () -> channel.poll(keep, 1));
            for (long start = System.nanoTime(); got.isEmpty() && System.nanoTime() - start < timeout.toNanos(); ) {
                if (selects) {
                    selector.select(timeout);
                } else if (channel.poll(keep, 1) == 0) {
                    Thread.sleep(1);
                }
            }
        }
        return got.stream().findFirst();
    }

    /** Waits for a call's future, and cancels it after the timeout unless it has just taken effect. */
    private static boolean isInTime(CompletableFuture<?> future, Duration timeout) throws Exception {
        try {
            try {
                future.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
            } catch (TimeoutException e) {
                if (future.cancel(false)) {
                    return false;
                }
                future.get();
            }
            return true;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : e;
        }
    }

    private static String digestOf(ByteBuffer bytes) {
        int length = bytes.remaining();
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return length + " bytes, checksum " + checksum.getValue();
    }
}
