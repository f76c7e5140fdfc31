package org.jdapl.tests.faults;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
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
        int exceptions = 0;
        for (int i = 0; i < TestScale.of(500, 20_000, 2_000_000); i++) {
            // The prefix stays, since any other text would be looked up as a host.
            String text = "ib:"
                    + new String(
                            ByteFuzzer.mutate(address.toString().substring(3).getBytes(StandardCharsets.UTF_8), random),
                            StandardCharsets.UTF_8);
            String uri = new String(
                    ByteFuzzer.mutate("ud://17.0.1/0:0:0:0:0:ffff:c000:201".getBytes(StandardCharsets.UTF_8), random),
                    StandardCharsets.UTF_8);
            byte[] bytes = ByteFuzzer.mutate(address.toBytes(), random);
            for (Runnable parser : List.<Runnable>of(
                    () -> assertEquals(IaAddress.of(IaAddress.of(text).toString()), IaAddress.of(text)),
                    () -> assertEquals(IaAddress.of(IaAddress.fromBytes(bytes).toString()), IaAddress.fromBytes(bytes)),
                    () -> assertEquals(Contact.of(Contact.of(uri).toString()), Contact.of(uri)),
                    () -> RemoteRegion.fromTriplet(bytes))) {
                try {
                    parser.run();
                } catch (DatException e) {
                    exceptions++;
                }
            }
        }
        assertTrue(exceptions > 100, exceptions + " exceptions");
    }

    @Test(dataProvider = "socketEntries")
    public void damagedScmMessageEndsInOneEvent(String entry) throws IOException {
        Random random = new Random(SEED);
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                TestEndpoint remote = newTestEndpoint(entry, "remote");
                ServerSocket manInTheMiddle =
                        new ServerSocket(0, 1, remote.adapter().address().host())) {
            PublicServicePoint listener = remote.servicePoint();
            for (int round = 0; round < TestScale.of(10, 150, 5000); round++) {
                try (TestEndpoint requester = local.sibling();
                        TestEndpoint answerer = remote.sibling()) {
                    // The test relays between the two adapters, and damages the request or the reply.
                    requester
                            .endpoint()
                            .connect(remote.adapter().address(), manInTheMiddle.getLocalPort() - 1000L, TIMEOUT);
                    try (Socket front = manInTheMiddle.accept();
                            Socket back =
                                    new Socket(manInTheMiddle.getInetAddress(), (int) listener.qualifier() + 1000)) {
                        byte[] request = readSome(front);
                        boolean damagesRequest = round % 2 == 0;
                        back.getOutputStream().write(damagesRequest ? damagedOutsideGids(request, random) : request);
                        if (!damagesRequest) {
                            remote.nextRequest().accept(answerer.endpoint());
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
                    for (TestEndpoint testEndpoint : List.of(requester, answerer)) {
                        if (testEndpoint.endpoint().state() != EndpointState.UNCONNECTED) {
                            until("it has ended", () -> testEndpoint.endpoint().state() == EndpointState.DISCONNECTED);
                            new CompletionTracker().assertAllCompleted(testEndpoint.events());
                        }
                    }
                    if (round % 2 == 0) {
                        // A request that is still on its way must not be taken for the next round's.
                        listener = remote.renewServicePoint();
                    }
                }
            }
            assertWorks(local, remote);
        }
    }

    @Test(dataProvider = "sharedMemory")
    public void scribblingOverTheRingsAtWorstBreaksTheConnection(String entry)
            throws IOException, ReflectiveOperationException {
        Random random = new Random(SEED);
        int broken = 0;
        int rounds = TestScale.of(0, 60, 2000);
        try (TestEndpoint local = TestEndpoint.open(entry);
                TestEndpoint remote = TestEndpoint.open(entry);
                RandomAccessFile memory = new RandomAccessFile("/proc/self/mem", "rw")) {
            assertWorks(local, remote);
            for (int round = 0; round < rounds; round++) {
                try (TestEndpoint client = new TestEndpoint(local.adapter());
                        TestEndpoint server = new TestEndpoint(remote.adapter())) {
                    broken += scribble(client, server, memory, random) ? 1 : 0;
                }
            }
            assertWorks(local, remote);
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
        CompletionTracker tracker = new CompletionTracker();
        CompletionTracker peersTracker = new CompletionTracker();
        Endpoint sender = client.endpoint();
        for (int i = 0; i < 3; i++) {
            int length = 1 + random.nextInt(i == 0 ? 200 : AREA);
            tracker.post(cookie -> sender.tryPostSend(client.memory(), 0, length, cookie, DEFAULT));
            tracker.post(cookie ->
                    sender.tryPostRdmaWrite(client.memory(), 0, length, target, AREA - length, cookie, DEFAULT));
            tracker.post(cookie ->
                    sender.tryPostRdmaRead(client.memory(), AREA - length, length, target, 0, cookie, DEFAULT));
            tracker.post(cookie ->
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
            peersTracker.post(cookie -> server.endpoint().tryPostReceive(server.memory(), 0, AREA, cookie, DEFAULT));
        }
        // A damaged sequence number looks like a peer that has stopped writing, so there need be no end.
        for (long start = System.nanoTime();
                tracker.successes() < 12 && !tracker.hasEnded() && System.nanoTime() - start < 10_000_000;
                Stall.giveWay()) {
            client.events().poll(tracker, 16);
            server.events().poll(peersTracker, 16);
        }
        boolean broken = tracker.successes() < 12;
        sender.close();
        server.endpoint().close();
        tracker.assertAllCompleted(client.events());
        peersTracker.assertAllCompleted(server.events());
        for (ByteBuffer buffer : guarded) {
            assertEquals(buffer.slice(0, GUARD), ByteBuffer.allocate(GUARD));
            assertEquals(buffer.slice(GUARD + AREA, GUARD), ByteBuffer.allocate(GUARD));
        }
        return broken;
    }

    private static ByteBuffer guardedMemory(TestEndpoint testEndpoint) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(2 * GUARD + AREA);
        testEndpoint.useMemory(testEndpoint.zone().register(buffer.slice(GUARD, AREA), Privilege.values()));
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

    private static Object controlLockOf(TestEndpoint testEndpoint) throws ReflectiveOperationException {
        Field control = testEndpoint.adapter().getClass().getSuperclass().getDeclaredField("control");
        control.setAccessible(true);
        return control.get(testEndpoint.adapter());
    }

    /** Leaves each 16 bytes that could be a GID of this machine alone, so that no packet goes to another host. */
    private static byte[] damagedOutsideGids(byte[] message, Random random) {
        byte[] damaged = ByteFuzzer.mutate(message, random);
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
        socket.setSoTimeout((int) TIMEOUT.toMillis());
        return Arrays.copyOf(bytes, socket.getInputStream().read(bytes));
    }
}
