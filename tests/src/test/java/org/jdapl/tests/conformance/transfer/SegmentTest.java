package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;

import java.util.List;
import java.util.stream.LongStream;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.Layout;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Gather and scatter lists. */
public final class SegmentTest extends PeerCase {
    @Factory(dataProvider = "placements")
    public SegmentTest(String entry, Placement placement) {
        super(entry, placement);
    }

    @Test(dataProvider = "transfers")
    public void segmentsActAsOneRange(Transfer transfer) {
        require(transfer);
        int most = attributes().maxSegments();
        local.useEndpoint(options -> options.maxSegments(most));
        local.connect(peer);
        RemoteRegion target = useMemory(MemoryKind.ALLOCATED, largeSize() / 4);
        for (Layout layout : List.of(
                new Layout(9),
                new Layout(9, 1, 0, 7, 30),
                new Layout(9, 0, 40_001, 3, largeSize() / 8),
                new Layout(9, LongStream.rangeClosed(1, most).toArray()))) {
            long length = layout.payload();
            Contents.blank(local.memory());
            if (transfer != Transfer.READ) {
                layout.write(local.memory(), length);
            }
            peer.run(remote -> {
                Contents.blank(remote.memory());
                if (transfer == Transfer.READ) {
                    Contents.write(remote.memory(), 5, length, length);
                }
                transfer.prepareTarget(remote, 5, length, 1);
            });
            transfer.post(local.endpoint(), layout.segments(local.memory()), target, 5, 1, DEFAULT);
            local.expectSuccess(transfer.operation(), 1, length);
            layout.assertHolds(local.memory(), length);
            peer.run(remote -> transfer.expectAtTarget(remote, 1, length));
            checkAfterWrites(remote -> Contents.assertHoldsOnly(remote.memory(), 5, length, length));
        }
    }

    @Test(dataProvider = "memoryKinds", groups = Groups.SMOKE)
    public void receiveScattersAcrossOtherBoundariesThanTheSendGathers(MemoryKind kind) {
        local.connect(peer);
        for (long bulk : new long[] {10, 70_000}) {
            Layout gather = new Layout(8, 3, bulk, 20);
            Layout scatter = new Layout(13, bulk - 1, 0, 23, 1);
            useMemory(kind, scatter.length());
            gather.write(local.memory(), 1);
            sendThenReceive(
                    () -> local.endpoint().postSend(gather.segments(local.memory()), 1, DEFAULT),
                    () -> peer.run(remote -> remote.endpoint().postReceive(scatter.segments(remote.memory()), 2)));
            peer.run(remote -> {
                remote.expectSuccess(RECEIVE, 2, scatter.payload());
                scatter.assertHolds(remote.memory(), 1);
            });
            local.expectSuccess(SEND, 1, gather.payload());
        }
    }

    @Test
    public void shortMessageFillsOnlyTheFirstSegments() {
        local.connect(peer);
        Contents.write(local.memory(), 0, 15, 1);
        sendThenReceive(
                () -> local.send(15, 1),
                () -> peer.run(remote ->
                        remote.endpoint().postReceive(new Layout(8, 10, 10, 10).segments(remote.memory()), 2)));
        peer.run(remote -> {
            remote.expectSuccess(RECEIVE, 2, 15);
            Layout filled = new Layout(8, 10, 5);
            filled.assertHolds(remote.memory(), 1);
            Contents.assertBlank(remote.memory(), filled.length(), 100);
        });
    }

    @Test
    public void segmentsMayComeFromDifferentKindsOfMemory() {
        local.connect(peer);
        SegmentList segments = new SegmentList();
        for (MemoryKind kind : MemoryKind.values()) {
            LocalMemoryRegion region = local.useMemory(kind, 1000);
            Contents.write(region, 0, 1000, 1000L * segments.size());
            segments.add(region, 0, 1000);
        }
        sendThenReceive(
                () -> local.endpoint().postSend(segments, 1, DEFAULT),
                () -> peer.run(remote -> remote.receive(TestEndpoint.MEMORY, 2)));
        peer.run(remote -> {
            remote.expectSuccess(RECEIVE, 2, 3000);
            Contents.assertHoldsOnly(remote.memory(), 0, 3000, 0);
        });
    }

    @Test
    public void listCanBeRefilledAsSoonAsItIsPosted() {
        local.connect(peer);
        Contents.write(local.memory(), 0, 2000, 1);
        SegmentList segments = new SegmentList();
        Runnable sends = () -> {
            local.endpoint().postSend(segments.add(local.memory(), 0, 500).add(local.memory(), 500, 500), 1, DEFAULT);
            local.endpoint().postSend(segments.clear().add(local.memory(), 1000, 1000), 2, DEFAULT);
            segments.clear().add(local.memory(), 4000, 1);
        };
        Peer.Action receives = remote -> {
            SegmentList reused = new SegmentList();
            remote.endpoint().postReceive(reused.add(remote.memory(), 0, 1000), 1);
            remote.endpoint().postReceive(reused.clear().add(remote.memory(), 1000, 1000), 2);
        };
        sendThenReceive(sends, () -> peer.run(receives));
        peer.run(remote -> {
            remote.expectSuccess(RECEIVE, 1, 1000);
            remote.expectSuccess(RECEIVE, 2, 1000);
            Contents.assertHoldsOnly(remote.memory(), 0, 2000, 1);
        });
    }
}
