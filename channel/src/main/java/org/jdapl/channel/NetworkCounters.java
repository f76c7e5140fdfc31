package org.jdapl.channel;

import java.util.function.LongSupplier;
import org.jdapl.internal.channel.connection.ConnectionTable;
import org.jdapl.internal.channel.endpoint.NetworkTotals;

/** Reads a network's counters from where they are kept. */
final class NetworkCounters implements NetworkMXBean {
    private final String entry;
    private final ConnectionTable table;
    private final NetworkTotals totals;
    private final LongSupplier openChannels;

    NetworkCounters(String entry, ConnectionTable table, LongSupplier openChannels) {
        this.entry = entry;
        this.table = table;
        this.openChannels = openChannels;
        totals = table.context().totals();
    }

    @Override
    public String getEntry() {
        return entry;
    }

    @Override
    public long getOpenChannels() {
        return openChannels.getAsLong();
    }

    @Override
    public long getConnections() {
        return totals.connections().get();
    }

    @Override
    public long getRejections() {
        return totals.rejections().get();
    }

    @Override
    public long getPeersLost() {
        return totals.peersLost().get();
    }

    @Override
    public long getMessagesSent() {
        return table.traffic().messagesSent();
    }

    @Override
    public long getMessagesReceived() {
        return table.traffic().messagesReceived();
    }

    @Override
    public long getBytesSent() {
        return table.traffic().bytesSent();
    }

    @Override
    public long getBytesReceived() {
        return table.traffic().bytesReceived();
    }

    @Override
    public long getRemoteBytesRead() {
        return totals.remoteBytesRead().get();
    }

    @Override
    public long getRemoteBytesWritten() {
        return totals.remoteBytesWritten().get();
    }

    @Override
    public long getSleeps() {
        return table.context().progress().sleeps();
    }

    @Override
    public long getWakeUps() {
        return table.traffic().wakeUps();
    }
}
