package org.jdapl.internal.nio.select;

import java.nio.channels.SelectableChannel;
import org.jdapl.internal.nio.stream.MovableStream;
import org.jspecify.annotations.Nullable;

/** What a wait needs of the provider's own channels. */
public interface WrappingChannel {
    /** Returns the JDK's channel, which never blocks. */
    SelectableChannel wrapped();

    /** Returns null for a listener. */
    @Nullable
    MovableStream stream();
}
