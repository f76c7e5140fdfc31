package org.jdapl.tests.faults;

import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.tests.support.Waiting.until;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Counter;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.jdapl.tests.support.TimeoutProbe;
import org.testng.annotations.Test;

/** An adapter's timeouts fire while one of its calls waits for a peer or for the kernel. */
public final class TimeoutFaults extends FaultCase {
    private static final int COPY_BYTES = 16 << 20;
    private static final int PAGE_BYTES = 4096;

    @Test(dataProvider = "sharedMemory")
    public void connectionsCloseWhoseStoppedPeerWasCopying(String entry) {
        PeerProcess peer = PeerProcess.start(entry, Map.of());
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                TestEndpoint silent = newTestEndpoint(entry, "remote")) {
            List<TestEndpoint> targets =
                    Stream.generate(local::sibling).limit(4).toList();
            for (TestEndpoint target : targets) {
                byte[] key = target.zone()
                        .allocate(COPY_BYTES, REMOTE_WRITE)
                        .remote()
                        .pack();
                target.startConnect(peer);
                peer.run(remote -> startWriting(remote, RemoteRegion.unpack(key)));
            }
            peer.pause();

            TimeoutProbe probe = new TimeoutProbe(local, silent.servicePoint());
            targets.forEach(target -> target.endpoint().close());
            probe.report(entry, "connections close whose peer was stopped in a copy");
        } finally {
            peer.kill();
        }
    }

    @Test(dataProvider = "sharedMemory")
    public void datagramsGoToAStoppedPeer(String entry) {
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                TestEndpoint silent = newTestEndpoint(entry, "remote");
                PeerProcess peer = PeerProcess.shared(entry)) {
            IaAddress address = IaAddress.fromBytes(
                    peer.ask(remote -> Datagrams.use(remote).localAddress().toBytes()));
            peer.pause();

            TimeoutProbe probe = new TimeoutProbe(local, silent.servicePoint());
            do {
                try (TestEndpoint sender = new TestEndpoint(local.adapter())) {
                    Datagrams.use(sender, options -> options.requestDepth(1000));
                    AddressHandle handle = sender.zone().createAddressHandle(address);
                    for (int i = 0; i < 1000; i++) {
                        sender.endpoint().postSendTo(handle, sender.memory(), 0, 4096, i, CompletionFlags.SUPPRESS);
                    }
                }
            } while (!probe.isDone());
            probe.report(entry, "endpoints close with datagrams queued for a stopped peer");
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void largeRegionsAreFreed(String entry) {
        long length = (long) TestScale.of(64, 64, 4096) << 20;
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                TestEndpoint silent = newTestEndpoint(entry, "remote")) {
            List<LocalMemoryRegion> regions = List.of(
                    local.zone().allocate(length, LOCAL_WRITE), local.zone().allocate(length, REMOTE_WRITE));
            for (LocalMemoryRegion region : regions) {
                for (long offset = 0; offset < length; offset += PAGE_BYTES) {
                    region.putLong(offset, 1);
                }
            }

            TimeoutProbe probe = new TimeoutProbe(local, silent.servicePoint());
            regions.forEach(LocalMemoryRegion::close);
            probe.report(entry, "two regions of " + (length >> 20) + " MiB are freed");
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void anotherProcessHoldsTheDirectorysLock(String entry) throws IOException, InterruptedException {
        try (Scratch scratch = new Scratch()) {
            String directory = scratch.directory().toString();
            Map<String, String> settings = Map.of("jdapl.scif.dir", directory);
            try (InterfaceAdapter first = SharedAdapters.open(entry, settings);
                    InterfaceAdapter second = SharedAdapters.open(entry, settings)) {
                TestEndpoint local = new TestEndpoint(first);
                TestEndpoint silent = new TestEndpoint(second);
                silent.servicePoint();
                Process holder = new ProcessBuilder("flock", directory, "sh", "-c", "echo; cat").start();
                try {
                    holder.getInputStream().readNBytes(1);

                    TimeoutProbe probe = new TimeoutProbe(local, silent.servicePoint());
                    local.listen(local.events());
                    SharedAdapters.open(entry, settings).close();
                    probe.report(entry, "another process holds the lock of JDAPL_SCIF_DIR");
                } finally {
                    holder.getOutputStream().close();
                    holder.waitFor();
                }
            }
        }
    }

    /** Accepts a connection, and writes to it from a thread of its own until the process ends. */
    private static void startWriting(TestEndpoint server, RemoteRegion target) {
        TestEndpoint writer = server.sibling();
        server.nextRequest().accept(writer.endpoint());
        Events.next(writer.events());
        LocalMemoryRegion source = writer.zone().allocate(COPY_BYTES);
        Background.run(() -> {
            while (true) {
                writer.endpoint().postRdmaWrite(source, 0, COPY_BYTES, target, 0, 0);
                Events.next(writer.events());
            }
        });
        until("it has written a few times", () -> writer.endpoint().counters().get(Counter.RDMA_WRITES) > 2);
    }
}
