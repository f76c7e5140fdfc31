package org.jdapl.tests.faults;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.result;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.jdapl.dat.Capability;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.MessagingException;
import org.jdapl.messaging.MessagingException.Reason;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerMXBean;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.jdapl.tests.support.Waiting;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Messengers whose processes are killed, paused or short of heap. */
public final class MessagingFaults extends FaultCase {
    private static final int WORKERS = 7;

    // These live in the peer's process.
    private static Messenger remote;
    private static Object[] hog;
    private static CompletableFuture<Message> remoteReceive;

    @Test(dataProvider = "entries")
    public void exampleJobFormsAgainAfterItsRootIsKilled(String entry) throws IOException {
        requireAll(entry, Capability.DATAGRAMS, Capability.HOST_ADDRESSING);
        try (Program first = new Program(entry, "root", "0", "" + WORKERS)) {
            String contact = first.nextLine().replace("listening at ", "");
            List<Program> workers = new ArrayList<>();
            try {
                for (int i = 0; i < WORKERS; i++) {
                    workers.add(new Program(entry, "worker", contact, "worker-" + i));
                }
                String firstLife = assertFormed(first, workers);
                first.close();
                try (Program second = new Program(entry, "root", contact.replaceAll(".*:", ""), "" + WORKERS)) {
                    assertEquals(second.nextLine(), "listening at " + contact);
                    long start = System.nanoTime();
                    assertNotEquals(assertFormed(second, workers), firstLife);
                    figure(
                            entry,
                            "ms from the new root's listen to a whole job",
                            TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
                }
            } finally {
                workers.forEach(Program::close);
            }
        }
    }

    @Test(dataProvider = "entries")
    public void deathOnOneHostIsKnownWithoutATimeoutAndAfterTheLastMessage(String entry) {
        if (Dat.query(entry).supports(Capability.OTHER_HOSTS)) {
            throw new SkipException("only scif0 knows of a death");
        }
        CompletableFuture<MessagingException> loss = new CompletableFuture<>();
        MessengerOptions options = MessengerOptions.builder()
                .peerTimeout(Duration.ofDays(1))
                .listener((name, cause) -> loss.complete(cause))
                .build();
        PeerProcess peer = PeerProcess.start(entry, Map.of());
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                Messenger root = Messenger.open(local.adapter(), "root", options)) {
            join(peer, root);
            peer.kill();
            assertEquals(result(loss).reason(), Reason.PEER_UNREACHABLE);
            assertTrue(
                    result(loss).getMessage().contains("its process has ended"),
                    result(loss).getMessage());
            assertEquals(result(root.receive("worker", 1)).sender(), "worker");
        } finally {
            peer.kill();
        }
    }

    @Test(dataProvider = "devices")
    public void pausedPeerIsNotToldOfARestart(String entry) {
        requireAll(entry, Capability.DATAGRAMS);
        MessengerOptions options = MessengerOptions.builder()
                .peerTimeout(Duration.ofMillis(TestScale.CHOSEN == TestScale.EMULATED ? 5000 : 1000))
                .build();
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                Messenger root = Messenger.open(local.adapter(), "root", options);
                PeerProcess peer = PeerProcess.shared(entry)) {
            join(peer, root);
            long life = result(root.receive(1)).senderIncarnation();
            peer.pause();
            assertEquals(failureOf(root.send("worker", 3)).reason(), Reason.PEER_UNREACHABLE);
            peer.resume();
            peer.run(side -> {
                try (Messenger worker = remote) {
                    assertEquals(failureOf(remoteReceive).reason(), Reason.PEER_GAVE_UP);
                    result(worker.send("root", 1));
                }
            });
            assertEquals(result(root.receive(1)).senderIncarnation(), life);
        }
    }

    @DataProvider
    public static Object[][] spareBytes() {
        return Stream.of(firstOfSharedMemory())
                .flatMap(entry -> Stream.of(0, 300, 1500).map(spare -> new Object[] {entry, spare}))
                .toArray(Object[][]::new);
    }

    /** The messenger may go on or stop, depending on which allocation fails, but it leaves no future open. */
    @Test(dataProvider = "spareBytes")
    public void fullHeapLeavesNoFutureOpen(String entry, int spare) {
        PeerProcess peer = PeerProcess.start(entry, Map.of(), List.of(), List.of("-Xmx48m"));
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                Messenger root = Messenger.open(local.adapter(), "root")) {
            join(peer, root);
            Background<String> outcome = Background.call(() -> peer.ask(side -> receiveWithFullHeap(spare)));
            result(root.receive(5));
            // The peer fills its heap meanwhile, and keeps it full for a second.
            while (!outcome.isDone()) {
                root.sendToAll(List.of("worker"), 4, ByteBuffer.allocate(4000));
                LockSupport.parkNanos(Waiting.QUIET.toNanos());
            }
            figure(entry, "with " + spare + " bytes of heap", outcome.result());
            assertTrue(peer.ask(side -> Thread.getAllStackTraces().keySet().stream()
                    .anyMatch(thread -> thread.getName().equals("jdapl-scif0-progress"))));
        } finally {
            peer.kill();
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void jmxShowsCountersAndPeersUntilTheClose(String entry) throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName pattern = new ObjectName("org.jdapl:type=Messenger,*");
        String hostile = "a,b=\"*\"";
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                Messenger root = Messenger.open(
                        local.adapter(),
                        hostile,
                        MessengerOptions.builder().maxUnexpectedBytes(200).build())) {
            ObjectName name = List.copyOf(server.queryNames(pattern, null)).get(0);
            MessengerMXBean bean = JMX.newMXBeanProxy(server, name, MessengerMXBean.class);
            Contact port = root.listen(0);
            try (Messenger worker = Messenger.open(local.adapter(), "worker")) {
                worker.setPeer("root", port);
                result(worker.send("root", 1));
                worker.sendToAll(List.of("root"), 1);
                until("it is held back", () -> bean.getPeers().get(0).isHeldBack());
                assertEquals(bean.getName(), hostile);
                assertEquals("localhost:" + bean.getPorts()[0], port.toString());
                assertEquals(bean.getCounters().get("MESSAGES_RECEIVED"), 1L);
                CompositeData status = ((CompositeData[]) server.getAttribute(name, "Peers"))[0];
                assertEquals(
                        status.getAll(new String[] {"name", "contact", "state", "incarnation"}),
                        new Object[] {"worker", worker.contact().toString(), "CONNECTED", worker.incarnation()});
            }
        }
        assertEquals(server.queryNames(pattern, null), Set.of());
    }

    private static String receiveWithFullHeap(int spare) throws InterruptedException {
        List<CompletableFuture<Message>> receives =
                Stream.generate(() -> remote.receive(4)).limit(1000).toList();
        result(remote.send("root", 5));
        Thread.sleep(1);
        hog = new Object[] {new byte[spare], null};
        for (int length = 1 << 16; length >= 4; length /= 4) {
            try {
                while (true) {
                    Object[] next = new Object[length];
                    next[0] = hog[1];
                    hog[1] = next;
                }
            } catch (OutOfMemoryError full) {
                // Smaller arrays may still fit.
            }
        }
        hog[0] = null;
        Thread.sleep(1000);
        hog[1] = null;
        // This ends either by a message or by the messenger's failure.
        CompletableFuture<Message> next = receives.stream()
                .filter(receive -> !receive.isDone())
                .findFirst()
                .orElse(receives.get(999));
        String outcome =
                result(next.handle((message, failure) -> failure == null ? "it went on" : failure.getMessage()));
        remote.close();
        assertTrue(remoteReceive.isDone() && receives.stream().allMatch(CompletableFuture::isDone));
        return outcome;
    }

    /** Opens a messenger in the peer's process, which sends the tag 1 and then waits for the tag 2. */
    private static void join(PeerProcess peer, Messenger root) {
        String contact = root.contact().toString();
        peer.run(side -> {
            remote = Messenger.open(
                    side.adapter(),
                    "worker",
                    MessengerOptions.builder().peerTimeout(TIMEOUT).build());
            remote.setPeer("root", Contact.of(contact));
            remoteReceive = remote.receive("root", 2);
            result(remote.send("root", 1));
        });
    }

    /** Returns the root's incarnation, which every worker must have printed too. */
    private static String assertFormed(Program root, List<Program> workers) {
        String line = root.nextLine();
        assertTrue(line.matches("root \\p{XDigit}+ formed a job of " + WORKERS), line);
        String life = line.split(" ", -1)[1];
        workers.forEach(worker -> assertEquals(worker.nextLine(), "root " + life + " sent a job of " + WORKERS));
        return life;
    }

    private static MessagingException failureOf(CompletableFuture<?> future) {
        return (MessagingException) result(future.handle((value, failure) -> failure));
    }

    private static void requireAll(String entry, Capability... capabilities) {
        for (Capability capability : capabilities) {
            if (!Dat.query(entry).supports(capability)) {
                throw new SkipException(entry + " lacks " + capability);
            }
        }
    }

    /** A process of the example. Closing it sends SIGKILL. */
    private static final class Program implements AutoCloseable {
        private final Process process;
        private final BufferedReader output;

        Program(String... arguments) throws IOException {
            ProcessBuilder command =
                    Jvm.command("examples.ControlPlane").redirectError(ProcessBuilder.Redirect.INHERIT);
            command.command().addAll(List.of(arguments));
            process = command.start();
            output = process.inputReader(StandardCharsets.UTF_8);
        }

        String nextLine() {
            return Objects.requireNonNull(
                    Background.call(output::readLine).result(TIMEOUT.multipliedBy(4)), "it ended early");
        }

        @Override
        public void close() {
            process.destroyForcibly().onExit().join();
        }
    }
}
