package org.jdapl.tests.nio.peers;

import java.net.InetSocketAddress;
import org.jdapl.tests.support.Background;

/** One end of a connection, in some program. */
record End(Program program, int number) {
    <T> T ask(Program.Query<PatternStream, T> query) {
        int stream = number;
        return program.ask(sockets -> query.on(sockets.stream(stream)));
    }

    void run(Program.Action<PatternStream> action) {
        int stream = number;
        program.run(sockets -> action.on(sockets.stream(stream)));
    }

    void send(long length) {
        run(stream -> stream.send(length));
    }

    void expect(long length) {
        run(stream -> stream.expect(length));
    }

    void expectEnd() {
        run(PatternStream::expectEnd);
    }

    void expectReset() {
        run(PatternStream::expectReset);
    }

    void shutdownOutput() {
        run(stream -> stream.channel().shutdownOutput());
    }

    void close() {
        run(stream -> stream.channel().close());
    }

    InetSocketAddress address() {
        return ask(stream -> (InetSocketAddress) stream.channel().getLocalAddress());
    }

    /** Sends bytes while the other end reads them. Within one program, they must fit into the connection's buffers. */
    void sendTo(End reader, long length) {
        if (reader.program.equals(program)) {
            send(length);
            reader.expect(length);
        } else {
            Background<Void> reading = Background.run(() -> reader.expect(length));
            send(length);
            reading.result();
        }
    }
}
