package org.jdapl.channel;

import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.wait.WaitCondition;

/** Wakes up what waits on the two directions of a channel or a stream when its connection has news. */
record Signals(WaitCondition receiving, WaitCondition sending) implements Connection.Listener {
    @Override
    public void readable() {
        receiving.signal();
    }

    @Override
    public void writable() {
        sending.signal();
    }

    @Override
    public void ended() {
        readable();
        writable();
    }
}
