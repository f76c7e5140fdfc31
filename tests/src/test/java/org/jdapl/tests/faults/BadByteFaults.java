package org.jdapl.tests.faults;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ServiceType;
import org.jdapl.messaging.Contact;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.ByteFuzzer;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Seeded damage to what peers write and what users type. The other parsers have such a test in their own modules. */
public final class BadByteFaults extends FaultCase {
    private static final int GUARD = 4096;
    private static final int AREA = 70_000;

    /** The part of a channel that holds its flags, and the first slots of its requests. */
    private static final int CHANNEL_HEAD = 2048;

    /** Where the counter and the first slots of its responses start. */
    private static final int RESPONSES = 384 + 128 * 258 + (256 << 10);

    @DataProvider
    public static Object[] socketEntries() {
        return Stream.of(entries())
                .filter(entry -> Dat.query((String) entry).providerName().equals("SCM"))
                .toArray();
    }

    @Test(groups = Groups.SMOKE)
    public void damagedAddressIsReadOrRefused() {
        Random random = new Random(SEED);
        IaAddress address = IaAddress.ofFabric(5, 6, Contents.bytes(16, 1), 7);
        int refusals = 0;
        for (int i = 0; i < TestScale.of(500, 20_000, 2_000_000); i++) {
            // The prefix stays, since any other text would be looked up as a host.
            String text = "ib:"
                    + new String(
                            ByteFuzzer.to(address.toString().substring(3).getBytes(StandardCharsets.UTF_8), random),
                            StandardCharsets.UTF_8);
            String uri = new String(
                    ByteFuzzer.to("ud://17.0.1/0:0:0:0:0:ffff:c000:201".getBytes(StandardCharsets.UTF_8), random),
                    StandardCharsets.UTF_8);
            byte[] bytes = ByteFuzzer.to(address.toBytes(), random);
            for (Runnable parser : List.<Runnable>of(
                    () -> assertEquals(IaAddress.of(IaAddress.of(text).toString()), IaAddress.of(text)),
                    () -> assertEquals(IaAddress.of(IaAddress.fromBytes(bytes).toString()), IaAddress.fromBytes(bytes)),
                    () -> assertEquals(Contact.of(Contact.of(uri).toString()), Contact.of(uri)),
                    () -> RemoteRegion.fromTriplet(bytes))) {
                try {
                    parser.run();
                } catch (DatException e) {
                    refusals++;
                }
            }
        }
        assertTrue(refusals > 100, refusals + " refusals");
    }

    @Test(dataProvider = "socketEntries")
    public void damagedSocketHandshakeEndsInOneEvent(String entry) throws IOException {
        Random random = new Random(SEED);
        try (TestEndpoint near = newSide(entry, "near");
                TestEndpoint far = newSide(entry, "far");
                ServerSocket impostor =
                        new ServerSocket(0, 1, far.adapter().address().host())) {
            PublicServicePoint listener = far.servicePoint();
            for (int round = 0; round < TestScale.of(10, 150, 5000); round++) {
                try (TestEndpoint caller = near.sibling();
                        TestEndpoint answerer = far.sibling()) {
                    // It stands between the two, and damages the request or the reply.
                    caller.endpoint().connect(far.adapter().address(), impostor.getLocalPort() - 1000L, PATIENCE);
                    try (Socket front = impostor.accept();
                            Socket back = new Socket(impostor.getInetAddress(), (int) listener.qualifier() + 1000)) {
                        byte[] request = readSome(front);
                        boolean damagesRequest = round % 2 == 0;
                        back.getOutputStream().write(damagesRequest ? damagedOutsideGids(request, random) : request);
                        if (!damagesRequest) {
                            far.nextRequest().accept(answerer.endpoint());
                            front.getOutputStream().write(damagedOutsideGids(readSome(back), random));
                        }
                    }
                    listener.dispatcher()
                            .poll(
                                    event -> {
                                        try (ConnectionRequest pending = event.request()) {
                                            if (answerer.endpoint().state() == EndpointState.UNCONNECTED
                                                    && pending.serviceType() == ServiceType.RELIABLE) {
                                                pending.accept(answerer.endpoint());
                                            }
                                        }
                                    },
                                    10);
                    for (TestEndpoint side : List.of(caller, answerer)) {
                        if (side.endpoint().state() != EndpointState.UNCONNECTED) {
                            until("it has ended", () -> side.endpoint().state() == EndpointState.DISCONNECTED);
                            new CompletionTracker().settle(side.events());
                        }
                    }
                    if (round % 2 == 0) {
                        // A request that is still on its way must not be taken for the next round's.
                        listener = far.renewServicePoint();
                    }
                }
            }
            assertWorks(near, far);
        }
    }

    @Test(dataProvider = "sharedMemory")
    public void scribblingOverTheRingsAtWorstBreaksTheConnection(String entry)
            throws IOException, ReflectiveOperationException {
        Random random = new Random(SEED);
        int broken = 0;
        int rounds = TestScale.of(0, 60, 2000);
        try (TestEndpoint near = TestEndpoint.open(entry);
                TestEndpoint far = TestEndpoint.open(entry);
                RandomAccessFile memory = new RandomAccessFile("/proc/self/mem", "rw")) {
            assertWorks(near, far);
            for (int round = 0; round < rounds; round++) {
                try (TestEndpoint client = new TestEndpoint(near.adapter());
                        TestEndpoint server = new TestEndpoint(far.adapter())) {
                    broken += scribble(client, server, memory, random) ? 1 : 0;
                }
            }
            assertWorks(near, far);
        }
        assertTrue(broken > rounds / 10, "only " + broken + " connections broke");
    }

    /** Tells whether the connection broke. Requests wait behind a send that has no receive, so they are damaged before they are read. */
    private static boolean scribble(TestEndpoint client, TestEndpoint server, RandomAccessFile memory, Random random)
            throws IOException, ReflectiveOperationException {
        List<ByteBuffer> guarded = List.of(guardedMemory(client), guardedMemory(server));
        Set<String> earlier = Set.copyOf(channels());
        client.connect(server);
        RemoteRegion target = server.memory().remote();
        CompletionTracker books = new CompletionTracker();
        CompletionTracker peersBooks = new CompletionTracker();
        Endpoint sender = client.endpoint();
        for (int i = 0; i < 3; i++) {
            int length = 1 + random.nextInt(i == 0 ? 200 : AREA);
            books.post(cookie -> sender.tryPostSend(client.memory(), 0, length, cookie, DEFAULT));
            books.post(cookie ->
                    sender.tryPostRdmaWrite(client.memory(), 0, length, target, AREA - length, cookie, DEFAULT));
            books.post(cookie ->
                    sender.tryPostRdmaRead(client.memory(), AREA - length, length, target, 0, cookie, DEFAULT));
            books.post(cookie ->
                    sender.tryPostFetchAndAdd(client.memory(), 0, target, -target.address() & 7, 1, cookie, DEFAULT));
        }
        // With both control locks no channel is unmapped meanwhile, so the writes cannot land in other memory.
        synchronized (controlLockOf(client)) {
            synchronized (controlLockOf(server)) {
                for (String mapping : channels()) {
                    for (int i = 0; i < 4 && !earlier.contains(mapping); i++) {
                        long start = Long.parseUnsignedLong(mapping.substring(0, mapping.indexOf('-')), 16);
                        memory.seek(start
                                + (random.nextInt(4) == 0
                                        ? RESPONSES + random.nextInt(512)
                                        : (random.nextInt(CHANNEL_HEAD) & ~0x60)));
                        memory.write(random.nextBoolean() ? random.nextInt(12) : random.nextInt());
                    }
                }
            }
        }
        for (int i = 0; i < 3; i++) {
            peersBooks.post(cookie -> server.endpoint().tryPostReceive(server.memory(), 0, AREA, cookie, DEFAULT));
        }
        // A damaged sequence number looks like a peer that has stopped writing, so there need be no end.
        for (long start = System.nanoTime();
                books.successes() < 12 && !books.hasEnded() && System.nanoTime() - start < 10_000_000;
                Stall.giveWay()) {
            client.events().poll(books, 16);
            server.events().poll(peersBooks, 16);
        }
        boolean broken = books.successes() < 12;
        sender.close();
        server.endpoint().close();
        books.settle(client.events());
        peersBooks.settle(server.events());
        for (ByteBuffer buffer : guarded) {
            assertEquals(buffer.slice(0, GUARD), ByteBuffer.allocate(GUARD));
            assertEquals(buffer.slice(GUARD + AREA, GUARD), ByteBuffer.allocate(GUARD));
        }
        return broken;
    }

    private static ByteBuffer guardedMemory(TestEndpoint side) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(2 * GUARD + AREA);
        side.useMemory(side.zone().register(buffer.slice(GUARD, AREA), Privilege.values()));
        return buffer;
    }

    /** A datagram's channel has another size. */
    private static List<String> channels() {
        return Proc.sharedMappings().stream()
                .filter(line -> line.contains("channel"))
                .filter(line -> {
                    String[] ends = line.substring(0, line.indexOf(' ')).split("-", -1);
                    return Long.parseUnsignedLong(ends[1], 16) - Long.parseUnsignedLong(ends[0], 16) < 600_000;
                })
                .toList();
    }

    private static Object controlLockOf(TestEndpoint side) throws ReflectiveOperationException {
        Field control = side.adapter().getClass().getSuperclass().getDeclaredField("control");
        control.setAccessible(true);
        return control.get(side.adapter());
    }

    /** Leaves each 16 bytes that could be a GID of this machine alone, so that no packet goes to a stranger. */
    private static byte[] damagedOutsideGids(byte[] message, Random random) {
        byte[] damaged = ByteFuzzer.to(message, random);
        for (int at = 0; at + 16 <= message.length; at++) {
            long high = ByteBuffer.wrap(message).getLong(at);
            if (high == 0xfe80L << 48 || (high == 0 && ByteBuffer.wrap(message).getInt(at + 8) == 0xffff)) {
                int from = Math.min(at, damaged.length);
                System.arraycopy(message, at, damaged, from, Math.min(16, damaged.length - from));
            }
        }
        return damaged;
    }

    private static byte[] readSome(Socket socket) throws IOException {
        byte[] bytes = new byte[1000];
        socket.setSoTimeout((int) PATIENCE.toMillis());
        return Arrays.copyOf(bytes, socket.getInputStream().read(bytes));
    }
}
