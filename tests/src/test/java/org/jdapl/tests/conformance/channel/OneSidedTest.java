package org.jdapl.tests.conformance.channel;

import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Buffers.direct;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.result;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jdapl.channel.Access;
import org.jdapl.channel.ChannelException;
import org.jdapl.channel.Exposed;
import org.jdapl.channel.MemoryHandle;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.PeerClosedException;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.TestScale;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Reading and writing what a peer has exposed. */
public final class OneSidedTest extends ChannelCase {
    /** Longer than two bounce buffers. */
    private static final int SIZE = (1 << 20) + 12_345;

    private Path file;

    /** What is exposed. */
    public enum Kind {
        NEW,
        DIRECT,
        HEAP,
        FILE
    }

    @Factory(dataProvider = "devices")
    public OneSidedTest(String entry) {
        super(entry);
    }

    @DataProvider
    public static Object[] kinds() {
        return Kind.values();
    }

    @Test(dataProvider = "kinds")
    public void anyBufferReadsAndWritesAnyMemory(Kind kind) throws Exception {
        Pair pair = pair();
        Exposed exposed = expose(pair.server(), kind, bytes(SIZE, 1));
        assertTrue(pair.server().send(exposed.handle().toBytes(), TIMEOUT));
        MemoryHandle handle = MemoryHandle.from(pair.client().receive(TIMEOUT).orElseThrow());
        assertEquals(handle, exposed.handle());
        assertEquals(handle.length(), SIZE);

        // None waits for the one before, and each must see the effect of all that came earlier.
        ByteBuffer before = ByteBuffer.allocate(SIZE);
        ByteBuffer after = ByteBuffer.allocateDirect(SIZE + 2).position(2);
        List<CompletableFuture<Void>> futures = List.of(
                pair.client().read(handle, 0, before),
                pair.client().write(handle, 5, direct(bytes(SIZE - 5, 2))),
                pair.client().write(handle, 100, bytes(70_000, 3).asReadOnlyBuffer()),
                pair.client().write(handle, SIZE, bytes(0, 0)),
                pair.client().read(handle, 0, after));
        futures.forEach(Waiting::result);
        ByteBuffer expected = bytes(SIZE, 1)
                .put(5, bytes(SIZE - 5, 2).array())
                .put(100, bytes(70_000, 3).array());
        assertSame(before, bytes(SIZE, 1));
        assertSame(after, expected);
        assertSame(kind == Kind.FILE ? ByteBuffer.wrap(Files.readAllBytes(file)) : exposed.buffer(), expected);
        assertEquals(pair.clients().counters().getRemoteBytesRead(), 2L * SIZE);
    }

    @Test(dataProvider = "kinds", groups = Groups.SMOKE)
    public void aReadOfWhatWasWithdrawnFailsAlone(Kind kind) throws Exception {
        Pair pair = pair();
        Exposed exposed = expose(pair.server(), kind, bytes(1000, 1));
        MemoryHandle kept = expose(pair.server(), Kind.NEW, bytes(1000, 2)).handle();
        MemoryHandle handle = exposed.handle();
        List<ByteBuffer> targets = new ArrayList<>();
        List<CompletableFuture<Void>> racing = new ArrayList<>();
        for (int i = 0; i < TestScale.of(30, 2000, 2000); i++) {
            targets.add(ByteBuffer.allocate(1000));
            racing.add(pair.client().read(handle, 0, targets.get(i)));
        }
        exposed.close();
        exposed.close();
        assertFails(ChannelException.class, pair.client().write(handle, 0, bytes(10, 3)), "withdrawn");
        for (int i = 0; i < racing.size(); i++) {
            if (result(racing.get(i).handle((done, failure) -> failure == null))) {
                assertSame(targets.get(i), bytes(1000, 1));
            } else {
                assertFails(ChannelException.class, racing.get(i), "withdrawn");
            }
        }
        ByteBuffer target = ByteBuffer.allocate(1000);
        result(pair.client().read(kept, 0, target));
        assertSame(target, bytes(1000, 2));
        assertCarries(pair.client(), pair.server());
    }

    @Test
    public void readsNeedNoRoomInTheRingsAndQueueWithoutLimit() throws Exception {
        Pair pair = pair();
        fill(pair.client());
        fill(pair.server());
        int count = TestScale.of(100, 20_000, 200_000);
        MemoryHandle handle = expose(pair.server(), Kind.NEW, bytes(count, 1)).handle();
        ByteBuffer target = ByteBuffer.allocate(count);
        List<CompletableFuture<Void>> reads = IntStream.range(0, count)
                .mapToObj(i -> pair.client().read(handle, i, target.slice(i, 1)))
                .toList();
        reads.forEach(Waiting::result);
        assertSame(target, bytes(count, 1));
    }

    @Test
    public void aMistakeIsRefusedAndLeavesTheChannelWorking() throws Exception {
        Pair pair = pair();
        MessageChannel client = pair.client();
        MemoryHandle handle =
                pair.server().expose(direct(bytes(100, 1)).asReadOnlyBuffer()).handle();
        assertEquals(handle.access(), Access.READ);
        assertFails(IllegalArgumentException.class, () -> result(client.write(handle, 0, bytes(1, 0))), "reading only");
        expectThrows(IndexOutOfBoundsException.class, () -> result(client.read(handle, 91, bytes(10, 0))));
        expectThrows(IndexOutOfBoundsException.class, () -> result(client.read(handle, -1, bytes(1, 0))));
        expectThrows(
                ReadOnlyBufferException.class,
                () -> result(client.read(handle, 0, bytes(1, 0).asReadOnlyBuffer())));
        expectThrows(
                ReadOnlyBufferException.class, () -> client.expose(bytes(1, 0).asReadOnlyBuffer(), Access.READ_WRITE));
        assertFails(ChannelException.class, pair.server().read(handle, 0, bytes(1, 0)), "this side");
        Scratch scratch = own(new Scratch());
        expectThrows(
                NoSuchFileException.class,
                () -> client.expose(scratch.directory().resolve("absent")));
        expectThrows(IOException.class, () -> client.expose(scratch.directory()));
        result(client.read(pair.server().expose(scratch.file("empty", 0)).handle(), 0, bytes(0, 0)));
        assertCarries(client, pair.server());
    }

    @Test
    public void transfersFinishBeforeACloseAndFailAfterTheEnd() throws Exception {
        Pair pair = pair();
        Exposed exposed = pair.server().exposeNew(SIZE, Access.READ_WRITE);
        CompletableFuture<Void> written = pair.client().write(exposed.handle(), 0, bytes(SIZE, 1));
        MemoryHandle clients = pair.client().exposeNew(1, Access.READ).handle();
        pair.client().close();
        result(written);
        assertFails(PeerClosedException.class, () -> pair.server().receive(TIMEOUT));
        assertSame(exposed.buffer(), bytes(SIZE, 1));
        assertFails(PeerClosedException.class, pair.server().read(clients, 0, bytes(1, 0)));
        assertFails(ClosedChannelException.class, pair.client().read(exposed.handle(), 0, bytes(1, 0)));
    }

    @Test
    public void exposingAndWithdrawingOverAndOverCostsThePeerNothing() throws Exception {
        Pair pair = pair();
        for (int i = 0; i < TestScale.of(1000, 400_000, 400_000); i++) {
            pair.server().expose(ByteBuffer.allocate(1)).close();
        }
        assertCarries(pair.server(), pair.client());
    }

    @Test
    public void aReadThatWasCancelledLeavesItsBufferAlone() throws Exception {
        Pair pair = pair();
        MemoryHandle handle = expose(pair.server(), Kind.DIRECT, bytes(SIZE, 1)).handle();
        ByteBuffer target = ByteBuffer.allocateDirect(SIZE);
        ByteBuffer zeros = ByteBuffer.allocate(SIZE);
        for (int round = 0; round < TestScale.of(2, 20, 200); round++) {
            pair.client().read(handle, 0, target).cancel(false);
            target.put(0, zeros, 0, SIZE);
            result(pair.client().read(handle, 0, bytes(1, 0)));
            assertSame(target, zeros);
        }
    }

    private Exposed expose(MessageChannel channel, Kind kind, ByteBuffer contents) throws IOException {
        return switch (kind) {
            case NEW -> {
                Exposed exposed = channel.exposeNew(contents.remaining(), Access.READ_WRITE);
                exposed.buffer().put(contents);
                yield exposed;
            }
            case DIRECT -> channel.expose(direct(contents), Access.READ_WRITE);
            case HEAP -> channel.expose(contents, Access.READ_WRITE);
            case FILE -> {
                byte[] bytes = new byte[contents.remaining()];
                contents.get(bytes);
                file = Files.write(own(new Scratch()).directory().resolve("exposed"), bytes);
                yield channel.expose(file, Access.READ_WRITE);
            }
        };
    }
}
