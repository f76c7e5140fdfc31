package org.jdapl.tests.conformance;

import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;

import java.util.EnumSet;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.SharedAdapters;
import org.testng.annotations.DataProvider;

/** Cases whose other end is a {@link Peer}, so that they run both in one process and across two. */
public abstract class PeerCase extends ConformanceCase {
    /** {@code jdapl.test.oneProcess} leaves out the second JVM, which an emulated machine is slow to start. */
    protected static final Placement PEER_PLACEMENT =
            Boolean.getBoolean("jdapl.test.oneProcess") ? Placement.ONE_PROCESS : Placement.TWO_PROCESSES;

    private static final long MARKER = -1;

    protected Peer peer;

    private final Placement placement;

    /** Where the peer lives. */
    public enum Placement {
        ONE_PROCESS,
        TWO_PROCESSES
    }

    protected PeerCase(String entry, Placement placement) {
        super(entry);
        this.placement = placement;
    }

    @DataProvider
    public static Object[][] placements() {
        return combinations(
                entries(), EnumSet.of(Placement.ONE_PROCESS, PEER_PLACEMENT).toArray());
    }

    @Override
    protected final AutoCloseable openOtherEnd() {
        peer = placement == Placement.ONE_PROCESS
                ? Peer.of(SharedAdapters.newTestEndpoint(entry, "remote"))
                : PeerProcess.shared(entry);
        return peer;
    }

    @Override
    public final String toString() {
        return entry + ", " + placement;
    }

    /** Gives both sides new blank regions, and returns the peer's. */
    protected final RemoteRegion useMemory(MemoryKind kind, long length) {
        local.useMemory(kind, length);
        peer.run(remote -> remote.useMemory(kind, length));
        return peer.memory();
    }

    /** Gives both sides new blank regions, of which the peer's can be the target of RDMA, and returns the peer's. */
    protected final RemoteRegion useMemoryAndTarget(MemoryKind kind, long length) {
        local.useMemory(kind, length);
        peer.run(remote -> remote.useTarget(kind, length));
        return peer.memory();
    }

    /** Connects two new endpoints with this depth. */
    protected final void connectWithDepth(int depth) {
        local.useDepth(depth);
        peer.run(remote -> remote.useDepth(depth));
        local.connect(peer);
    }

    /** Sends an empty message, after which the peer is sure to have earlier writes, then has it check something. */
    protected final void checkAfterWrites(Peer.Action check) {
        sendThenReceive(() -> local.send(0, MARKER), () -> peer.run(remote -> remote.receive(0, MARKER)));
        peer.run(remote -> {
            remote.expectSuccess(RECEIVE, MARKER, 0);
            check.on(remote);
        });
        local.expectSuccess(SEND, MARKER, 0);
    }
}
