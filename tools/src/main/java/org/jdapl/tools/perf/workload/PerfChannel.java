package org.jdapl.tools.perf.workload;

import java.io.IOException;
import java.util.Objects;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.NetworkOptions;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.pair.EventWaiter;
import org.jdapl.tools.pair.OutOfBandSync;
import org.jspecify.annotations.Nullable;

/** The network of a channel test. The test's own connection still carries the messages that start and end each pass. */
final class PerfChannel {
    private final Network network;
    private final OutOfBandSync sync;
    private final @Nullable ChannelListener listener;
    private final int port;
    private @Nullable MessageChannel channel;

    /** Listens if the port is 0, and otherwise prepares to connect to the server's port. */
    PerfChannel(InterfaceAdapter adapter, OutOfBandSync sync, PerfConfig config, int serversPort) {
        this.sync = sync;
        network = Network.on(
                adapter,
                NetworkOptions.builder().maxMessageSize(config.largestSize()).build());
        try {
            listener = serversPort == 0 ? network.listen(0) : null;
        } catch (IOException e) {
            throw new CommandException("cannot listen for the channel", e);
        }
        port = listener == null ? serversPort : listener.port();
    }

    int port() {
        return port;
    }

    MessageChannel channel() {
        return Objects.requireNonNull(channel);
    }

    long sleeps() {
        return network.counters().getSleeps();
    }

    /** Makes the channel, and some more that stay idle. */
    void open(int idle) throws InterruptedException {
        try {
            channel = next();
            for (int i = 0; i < idle; i++) {
                next();
            }
        } catch (IOException e) {
            throw new CommandException("cannot open a channel", e);
        }
    }

    void close() {
        try {
            network.close();
        } catch (IOException e) {
            throw new CommandException("cannot close the channel", e);
        }
    }

    private MessageChannel next() throws IOException, InterruptedException {
        if (listener == null) {
            return network.connect("[" + sync.serverAddress() + "]:" + port, OutOfBandSync.CONNECT_TIMEOUT);
        }
        while (true) {
            MessageChannel accepted =
                    listener.accept(EventWaiter.CHECK_INTERVAL).orElse(null);
            if (accepted != null) {
                return accepted;
            }
            sync.requirePeer();
        }
    }
}
