package org.jdapl.tools.dtest.ext;

import static org.jdapl.dat.RemoteRegion.TRIPLET_BYTES;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dtest.common.PeerChecks;
import org.jdapl.tools.pair.DataPattern;
import org.jspecify.annotations.Nullable;

/** One side's steps on a reliable connection, each with its checks. The "word" is the first 8 bytes of a target. */
final class RcSteps {
    /**
     * The receives are for the triplet, the immediate data, and the five messages of {@link StepBarrier.ByMessages}.
     */
    private static final int RECEIVES = 7;

    private static final int ADDITIONS = 2;

    // These are offsets in the scratch region.
    private static final int INCOMING = 0;
    private static final int OUTGOING = TRIPLET_BYTES;
    private static final int FETCHED = 2 * TRIPLET_BYTES;

    final Endpoint endpoint;

    private final Mode mode;
    private final DtestxRole role;
    private final DtestxResources resources;
    private final DtestxReport report;
    private final LocalMemoryRegion source;
    private final LocalMemoryRegion target;
    private final LocalMemoryRegion expected;
    private final LocalMemoryRegion scratch;
    private @Nullable RemoteRegion peerTarget;

    RcSteps(DtestxResources resources, DtestxRole role, DtestxReport report) {
        this.mode = resources.mode;
        this.role = role;
        this.resources = resources;
        this.report = report;
        target =
                resources.allocate(mode.size(), Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE, Privilege.REMOTE_ATOMIC);
        source = writeOf(role);
        expected = writeOf(role.peer());
        scratch = resources.allocate(FETCHED + Long.BYTES, Privilege.LOCAL_WRITE);
        endpoint = resources.newEndpoint(RECEIVES);
        postReceives();
    }

    /** Makes the endpoint ready for another attempt to connect. */
    void reset() {
        endpoint.options().receiveDispatcher().poll(flushed -> {}, RECEIVES);
        endpoint.reset();
        postReceives();
    }

    void sendTriplet() {
        scratch.put(OUTGOING, target.remote().toTriplet());
        endpoint.postSend(scratch, OUTGOING, TRIPLET_BYTES, 0, CompletionFlags.SUPPRESS);
        report.trace("Sent the triplet of a " + target.remote());
    }

    void awaitTriplet() throws InterruptedException {
        resources.awaitReceive(Operation.RECEIVE, TRIPLET_BYTES);
        peerTarget = PeerChecks.readTriplet(scratch, INCOMING, mode.size(), "give both sides the same -b");
        report.trace("Received the triplet of a " + peerTarget);
    }

    void write() throws InterruptedException {
        endpoint.postRdmaWriteWithImmediate(
                new SegmentList().add(source, 0, mode.size()),
                peerTarget(),
                0,
                role.immediate,
                0,
                CompletionFlags.DEFAULT);
        resources.awaitRequest(Operation.RDMA_WRITE_WITH_IMMEDIATE, mode.size());
    }

    /**
     * Checks the peer's write, and then sets the word for the peer's compare-and-swap.
     *
     * @param whole whether all of the write is defined; C sends leftover memory after its text, or in place of it
     */
    void awaitWrite(boolean whole) throws InterruptedException {
        int immediate =
                resources.awaitReceive(Operation.RECEIVE_IMMEDIATE, mode.size()).immediateData();
        PeerChecks.requireImmediate(role.peer().immediate, immediate);
        // C's client sets its text where it resolves its server's host name, which it skips for a fabric address.
        boolean hasText = whole
                || role == DtestxRole.CLIENT
                || !resources.adapter().address().isFabric();
        byte[] text = new byte[hasText ? textOf(role.peer()).length : 0];
        DataPattern.requireEqual("the peer's RDMA write", expected, target, 0, whole ? mode.size() : text.length);
        target.get(0, text);
        target.putLongRelease(0, role.swap.ownWord());
        report.say(Text.format("%s received immed_data=0x%x", role.label, immediate));
        if (hasText) {
            report.say(role.label + " rdma buffer contains: " + Text.beforeNul(text));
        }
    }

    void swap() throws InterruptedException {
        endpoint.postCompareAndSwap(
                scratch, FETCHED, peerTarget(), 0, role.swap.expected(), role.swap.replacement(), 0);
        awaitFetched(Operation.COMPARE_AND_SWAP, role.peer().swap.ownWord());
    }

    /** Checks the outcome of the peer's compare-and-swap, and then sets the word for the peer's fetch-and-adds. */
    void checkSwap() {
        requireWord(Operation.COMPARE_AND_SWAP, role.peer().swap.appliedTo(role.swap.ownWord()));
        target.putLongRelease(0, role.sum.ownWord());
    }

    void add() throws InterruptedException {
        for (int done = 0; done < ADDITIONS; done++) {
            endpoint.postFetchAndAdd(scratch, FETCHED, peerTarget(), 0, role.sum.addend(), 0);
            awaitFetched(Operation.FETCH_AND_ADD, role.peer().sum.ownWord() + done * role.sum.addend());
        }
    }

    void checkSum() {
        requireWord(
                Operation.FETCH_AND_ADD,
                role.sum.ownWord() + ADDITIONS * role.peer().sum.addend());
    }

    void sendEmptyMessage() {
        endpoint.postSend(scratch, OUTGOING, 0, 0, CompletionFlags.SUPPRESS);
    }

    private void postReceives() {
        for (int i = 0; i < RECEIVES; i++) {
            endpoint.postReceive(scratch, INCOMING, TRIPLET_BYTES, i);
        }
    }

    private RemoteRegion peerTarget() {
        return Objects.requireNonNull(peerTarget);
    }

    private void awaitFetched(Operation operation, long value) throws InterruptedException {
        resources.awaitRequest(operation, Long.BYTES);
        long fetched = scratch.getLong(FETCHED);
        PeerChecks.requireValue("the value that a " + operation + " fetched", value, fetched);
        report.say(Text.format("%s got original data = 0x%x", role.label, fetched));
    }

    private void requireWord(Operation operation, long value) {
        long word = target.getLongAcquire(0);
        PeerChecks.requireValue("the target word after the peer's " + operation, value, word);
        report.say(Text.format("%s final result (on %s) = 0x%x", role.peer().label, role.label, word));
    }

    private LocalMemoryRegion writeOf(DtestxRole writer) {
        LocalMemoryRegion region = resources.allocate(mode.size());
        DataPattern.fillRandom(region, mode.size(), writer.immediate);
        region.put(0, textOf(writer));
        return region;
    }

    /** Returns a side's text and its NUL, as far as they fit. */
    private byte[] textOf(DtestxRole writer) {
        byte[] text = writer.text.getBytes(StandardCharsets.US_ASCII);
        return Arrays.copyOf(text, Math.min(text.length + 1, mode.size()));
    }
}
