package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.ChannelSelector;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;

/**
 * Takes an entry, makes 1,000 channels, sends 64 KiB each way on each, and lets them rest while a selector waits on all their
 * ends. Prints the percentage of a core that the process then uses, and the KiB of heap and shared memory of each channel.
 */
public final class IdleChannels {
    private static final int CHANNELS = 1000;
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private IdleChannels() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        try (Network network = Network.open(arguments[0])) {
            ChannelListener listener = network.listen(0);
            ChannelSelector selector = network.openSelector();
            ByteBuffer message = ByteBuffer.allocate(64 << 10);
            long before = kibibytes();
            for (int i = 0; i < CHANNELS; i++) {
                MessageChannel client = network.connect(listener.address(), TIMEOUT);
                MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
                transfer(client, server, message, selector);
                transfer(server, client, message, selector);
            }
            Thread waiter = new Thread(() -> awaitWakeUp(selector));
            waiter.start();
            System.out.println("cpu " + IdleCost.cpuPercent());
            System.out.println("memory " + (double) (kibibytes() - before) / CHANNELS);
            selector.wakeUp();
            waiter.join();
        }
    }

    private static void transfer(MessageChannel from, MessageChannel to, ByteBuffer message, ChannelSelector selector)
            throws IOException, InterruptedException {
        if (!from.send(message.clear(), TIMEOUT) || to.receive(message, TIMEOUT) != message.capacity()) {
            throw new IOException("a message has not arrived");
        }
        selector.onReadable(to, () -> {
            throw new IOException("an idle channel is readable");
        });
    }

    private static void awaitWakeUp(ChannelSelector selector) {
        try {
            selector.select(TIMEOUT);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static long kibibytes() throws IOException {
        System.gc();
        Runtime runtime = Runtime.getRuntime();
        return IdleCost.sharedKibibytes() + ((runtime.totalMemory() - runtime.freeMemory()) >> 10);
    }
}
