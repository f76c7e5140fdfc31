package org.jdapl.tests.nio.difference;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.Test;

/** The code of the JDK that takes any channel: transfers of files, and the streams of {@link Channels}. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class FileTransferChecks extends DifferenceCase {
    private static final int LENGTH = 3_000_001;

    public void fileGoesThroughBlockingChannels(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            FileChannel source = file(t, Io.contents(0, LENGTH));
            FileChannel target = file(t, new byte[0]);
            Background<Long> sender = Background.call(() -> {
                long sent = 0;
                while (sent < LENGTH - 5) {
                    sent += source.transferTo(5 + sent, Long.MAX_VALUE, pair.client());
                }
                pair.client().shutdownOutput();
                return sent;
            });
            t.see(() -> target.transferFrom(pair.server(), 0, Long.MAX_VALUE));
            t.see(sender::result);
            t.see(() -> source.position() + " " + target.position());
            t.see(() -> Arrays.mismatch(Channels.newInputStream(target).readAllBytes(), Io.contents(5, LENGTH - 5)));
        });
    }

    public void fileGoesThroughNonBlockingChannels(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.nonBlockingPair();
            FileChannel source = file(t, Io.contents(0, LENGTH));
            FileChannel target = file(t, new byte[0]);
            t.see(() -> target.transferFrom(pair.server(), 0, LENGTH));
            AtomicLong sent = new AtomicLong();
            Io.await("the file has arrived", () -> {
                sent.addAndGet(source.transferTo(sent.get(), LENGTH, pair.client()));
                target.transferFrom(pair.server(), target.size(), LENGTH);
                return target.size() == LENGTH;
            });
            t.see(() -> Arrays.mismatch(Channels.newInputStream(target).readAllBytes(), Io.contents(0, LENGTH)));
            pair.client().close();
            t.see(() -> source.transferTo(0, 1, pair.client()));
            t.see(source::isOpen);
        });
    }

    public void streamsCarryBytesAndCloseTheChannel(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            InputStream in = Channels.newInputStream(pair.server());
            OutputStream out = Channels.newOutputStream(pair.client());
            Background<String> writer = Background.call(() -> {
                out.write(Io.contents(0, LENGTH));
                return Trial.done(out::close);
            });
            t.see(() -> Arrays.mismatch(in.readAllBytes(), Io.contents(0, LENGTH)));
            t.see(writer::result);
            t.see(in::read);
            in.close();
            t.see(() -> pair.client().isOpen() + " " + pair.server().isOpen());
            t.see(in::read);
        });
    }

    public void streamsRefuseANonBlockingChannel(Route route) {
        Trial.compare(route, t -> {
            SocketChannel channel = t.nonBlockingPair().client();
            t.see(Channels.newInputStream(channel)::read);
            t.attempt(() -> Channels.newOutputStream(channel).write(1));
        });
    }

    public void readerAndWriterCarryLines(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            BufferedReader lines = new BufferedReader(Channels.newReader(pair.server(), US_ASCII));
            Background<String> reader = t.blocked(lines::readLine);
            Channels.newWriter(pair.client(), US_ASCII).append("one\ntwo").close();
            t.see(reader::result);
            t.see(lines::readLine);
            t.see(lines::readLine);
        });
    }

    private static FileChannel file(Trial t, byte[] contents) throws IOException {
        Path path = Files.write(t.own(new Scratch()).directory().resolve("file"), contents);
        return t.own(FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE));
    }
}
