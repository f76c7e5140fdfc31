package org.jdapl.internal.channel.connection;

import org.jdapl.internal.channel.ring.MappedWriter;
import org.jdapl.internal.channel.ring.RecordWriter;

/** What the rings of some connections have carried. It is read with no lock, so it may lag behind a busy thread. */
public record Traffic(long messagesSent, long bytesSent, long messagesReceived, long bytesReceived, long wakeUps) {
    static final Traffic NONE = new Traffic(0, 0, 0, 0, 0);

    static Traffic of(Connection connection) {
        RecordWriter writer = connection.startedWriter();
        if (writer == null) {
            return NONE;
        }
        boolean messages = !connection.isStream();
        return new Traffic(
                messages ? writer.messages() : 0,
                writer.payloadBytes(),
                messages ? connection.reader().messages() : 0,
                connection.reader().payloadBytes(),
                writer instanceof MappedWriter mapped ? mapped.wakeUps() : 0);
    }

    Traffic plus(Traffic other) {
        return new Traffic(
                messagesSent + other.messagesSent,
                bytesSent + other.bytesSent,
                messagesReceived + other.messagesReceived,
                bytesReceived + other.bytesReceived,
                wakeUps + other.wakeUps);
    }
}
