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
        near.useEndpoint(options -> options.maxSegments(most));
        near.connect(peer);
        RemoteRegion remote = useMemory(MemoryKind.ALLOCATED, largeSize() / 4);
        for (Layout layout : List.of(
                new Layout(9),
                new Layout(9, 1, 0, 7, 30),
                new Layout(9, 0, 40_001, 3, largeSize() / 8),
                new Layout(9, LongStream.rangeClosed(1, most).toArray()))) {
            long length = layout.payload();
            Contents.blank(near.memory());
            if (transfer != Transfer.READ) {
                layout.write(near.memory(), length);
            }
            peer.run(side -> {
                Contents.blank(side.memory());
                if (transfer == Transfer.READ) {
                    Contents.write(side.memory(), 5, length, length);
                }
                transfer.prepareTarget(side, 5, length, 1);
            });
            transfer.post(near.endpoint(), layout.segments(near.memory()), remote, 5, 1, DEFAULT);
            near.expectSuccess(transfer.operation(), 1, length);
            layout.assertHolds(near.memory(), length);
            peer.run(side -> transfer.expectAtTarget(side, 1, length));
            checkAfterWrites(side -> Contents.assertHoldsOnly(side.memory(), 5, length, length));
        }
    }

    @Test(dataProvider = "memoryKinds", groups = Groups.SMOKE)
    public void receiveScattersAcrossOtherBoundariesThanTheSendGathers(MemoryKind kind) {
        near.connect(peer);
        for (long bulk : new long[] {10, 70_000}) {
            Layout gather = new Layout(8, 3, bulk, 20);
            Layout scatter = new Layout(13, bulk - 1, 0, 23, 1);
            useMemory(kind, scatter.length());
            gather.write(near.memory(), 1);
            near.endpoint().postSend(gather.segments(near.memory()), 1, DEFAULT);
            peer.run(side -> {
                side.endpoint().postReceive(scatter.segments(side.memory()), 2);
                side.expectSuccess(RECEIVE, 2, scatter.payload());
                scatter.assertHolds(side.memory(), 1);
            });
            near.expectSuccess(SEND, 1, gather.payload());
        }
    }

    @Test
    public void shortMessageFillsOnlyTheFirstSegments() {
        near.connect(peer);
        Contents.write(near.memory(), 0, 15, 1);
        near.send(15, 1);
        peer.run(side -> {
            side.endpoint().postReceive(new Layout(8, 10, 10, 10).segments(side.memory()), 2);
            side.expectSuccess(RECEIVE, 2, 15);
            Layout filled = new Layout(8, 10, 5);
            filled.assertHolds(side.memory(), 1);
            Contents.assertBlank(side.memory(), filled.length(), 100);
        });
    }

    @Test
    public void segmentsMayComeFromDifferentKindsOfMemory() {
        near.connect(peer);
        SegmentList segments = new SegmentList();
        for (MemoryKind kind : MemoryKind.values()) {
            LocalMemoryRegion region = near.useMemory(kind, 1000);
            Contents.write(region, 0, 1000, 1000L * segments.size());
            segments.add(region, 0, 1000);
        }
        near.endpoint().postSend(segments, 1, DEFAULT);
        peer.run(side -> {
            side.receive(TestEndpoint.MEMORY, 2);
            side.expectSuccess(RECEIVE, 2, 3000);
            Contents.assertHoldsOnly(side.memory(), 0, 3000, 0);
        });
    }

    @Test
    public void listCanBeRefilledAsSoonAsItIsPosted() {
        near.connect(peer);
        Contents.write(near.memory(), 0, 2000, 1);
        SegmentList segments = new SegmentList();
        near.endpoint().postSend(segments.add(near.memory(), 0, 500).add(near.memory(), 500, 500), 1, DEFAULT);
        near.endpoint().postSend(segments.clear().add(near.memory(), 1000, 1000), 2, DEFAULT);
        segments.clear().add(near.memory(), 4000, 1);
        peer.run(side -> {
            SegmentList reused = new SegmentList();
            side.endpoint().postReceive(reused.add(side.memory(), 0, 1000), 1);
            side.endpoint().postReceive(reused.clear().add(side.memory(), 1000, 1000), 2);
            side.expectSuccess(RECEIVE, 1, 1000);
            side.expectSuccess(RECEIVE, 2, 1000);
            Contents.assertHoldsOnly(side.memory(), 0, 2000, 1);
        });
    }
}
