package org.jdapl.tests.support;

import static org.testng.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Messenger;

/**
 * A bad network between two messengers, made of two datagram endpoints. Each messenger takes one of them for its peer, and
 * a rule decides what becomes of each datagram.
 */
public final class LossyRelay implements AutoCloseable {
    private static final int DEPTH = 512;

    private final TestEndpoint testEndpoint;
    private final int slotBytes;
    private final LocalMemoryRegion inbox;
    private final Endpoint[] endpoints = new Endpoint[2];
    private final AddressHandle[] messengers = new AddressHandle[2];
    private final Background<Void> thread;
    private final LocalMemoryRegion outbox;
    private final EventDispatcher sends;
    private volatile Rule rule = (from, datagram) -> List.of(datagram);
    private volatile boolean stopped;

    /** Runs on the relay's thread. */
    public interface Rule {
        /** Returns what goes on to the other messenger, given a datagram from the first (0) or the second (1). */
        List<byte[]> apply(int from, byte[] datagram);
    }

    /** Enters each messenger in the other's table, under its own name. */
    public LossyRelay(TestEndpoint testEndpoint, Messenger first, Messenger second) {
        this.testEndpoint = testEndpoint;
        slotBytes = Endpoint.DATAGRAM_HEADER_BYTES
                + testEndpoint.adapter().attributes().mtu();
        inbox = testEndpoint.zone().allocate(2L * DEPTH * slotBytes, Privilege.LOCAL_WRITE);
        outbox = testEndpoint.zone().allocate(slotBytes);
        sends = testEndpoint.newDispatcher(4);
        List<Messenger> both = List.of(first, second);
        for (int i = 0; i < 2; i++) {
            endpoints[i] = Datagrams.use(
                    testEndpoint, options -> options.receiveDepth(DEPTH).requestDispatcher(sends));
            for (int slot = i * DEPTH; slot < (i + 1) * DEPTH; slot++) {
                postReceive(slot);
            }
            messengers[i] = testEndpoint
                    .zone()
                    .createAddressHandle(addressOf(both.get(i).contact()));
            both.get(i).setPeer(both.get(1 - i).name(), contactOf(endpoints[i].localAddress()));
        }
        thread = Background.call(this::run);
    }

    /** Returns a rule that loses a fifth of all datagrams, doubles a twentieth, and holds a tenth back behind later ones. */
    public static Rule unreliable(long seed) {
        Random random = new Random(seed);
        List<List<byte[]>> late = List.of(new ArrayList<>(), new ArrayList<>());
        return (from, datagram) -> {
            List<byte[]> held = late.get(from);
            List<byte[]> passed = new ArrayList<>();
            int copies = random.nextInt(5) == 0 ? 0 : random.nextInt(20) == 0 ? 2 : 1;
            for (int i = 0; i < copies; i++) {
                (random.nextInt(10) == 0 ? held : passed).add(datagram);
            }
            if (!held.isEmpty() && random.nextInt(5) == 0) {
                passed.add(held.remove(random.nextInt(held.size())));
            }
            return passed;
        };
    }

    public void use(Rule next) {
        rule = next;
    }

    /** Sends a datagram to one of the messengers, as if from the other. */
    public synchronized void inject(int to, byte[] datagram) {
        outbox.put(0, datagram);
        endpoints[to].postSendTo(messengers[to], outbox, 0, datagram.length, 0);
        Events.assertCompletion(Events.next(sends), Operation.SEND, 0, CompletionStatus.SUCCESS, datagram.length);
    }

    @Override
    public void close() {
        stopped = true;
        testEndpoint.events().wakeUp();
        thread.result();
        testEndpoint.close();
    }

    private Void run() throws InterruptedException {
        while (!stopped) {
            testEndpoint.events().await(this::forward, DEPTH, Waiting.TIMEOUT);
        }
        return null;
    }

    private void forward(Event event) {
        assertEquals(event.status(), CompletionStatus.SUCCESS);
        int slot = (int) event.cookie();
        byte[] datagram = new byte[(int) event.length() - Endpoint.DATAGRAM_HEADER_BYTES];
        inbox.get((long) slot * slotBytes + Endpoint.DATAGRAM_HEADER_BYTES, datagram);
        postReceive(slot);
        rule.apply(slot / DEPTH, datagram).forEach(passed -> inject(1 - slot / DEPTH, passed));
    }

    private void postReceive(int slot) {
        endpoints[slot / DEPTH].postReceive(inbox, (long) slot * slotBytes, slotBytes, slot);
    }

    private static IaAddress addressOf(Contact contact) {
        String[] parts = contact.toString().substring("ud://".length()).split("[./:]", -1);
        ByteBuffer gid = ByteBuffer.allocate(16);
        Stream.of(parts).skip(3).forEach(group -> gid.putChar((char) Integer.parseInt(group, 16)));
        return IaAddress.ofFabric(Integer.parseInt(parts[1]), Integer.parseInt(parts[0]), gid.array(), 0);
    }

    private static Contact contactOf(IaAddress endpoint) {
        String groups = HexFormat.of().formatHex(endpoint.gid()).replaceAll("(....)(?!$)", "$1:");
        return Contact.of("ud://" + endpoint.queuePair() + "." + endpoint.lid() + ".1"
                + (endpoint.lid() == 0 ? "/" + groups : ""));
    }
}
