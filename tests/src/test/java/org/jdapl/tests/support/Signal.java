package org.jdapl.tests.support;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import jnr.ffi.LibraryLoader;
import org.jdapl.dat.NotificationObject;

/** The two ways in which an event loop watches a notification object. */
public enum Signal {
    DESCRIPTOR,
    CHANNEL;

    private static final short POLLIN = 1;

    /** The one call of libc that is needed. */
    public interface Libc {
        Libc LOADED = LibraryLoader.create(Libc.class).load("c");

        int poll(byte[] descriptors, long count, int millis);
    }

    /** Sleeps in poll or in a selector, and tells whether the signal was readable in time. */
    public boolean await(NotificationObject notification, Duration timeout) {
        return this == DESCRIPTOR
                ? poll(notification.fileDescriptor(), timeout)
                : select(notification.channel(), timeout);
    }

    private static boolean poll(int descriptor, Duration timeout) {
        // struct pollfd: the descriptor, the events asked for, and those that occurred
        ByteBuffer entry = ByteBuffer.allocate(8).order(ByteOrder.nativeOrder());
        entry.putInt(0, descriptor).putShort(4, POLLIN);
        int ready = Libc.LOADED.poll(entry.array(), 1, (int) timeout.toMillis());
        assertTrue(ready >= 0, "poll failed");
        assertEquals(entry.getShort(6), ready * POLLIN, "the events of the descriptor");
        return ready == 1;
    }

    private static boolean select(SelectableChannel channel, Duration timeout) {
        try (Selector selector = Selector.open()) {
            channel.register(selector, SelectionKey.OP_READ);
            return (timeout.isZero() ? selector.selectNow() : selector.select(timeout.toMillis())) == 1;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
