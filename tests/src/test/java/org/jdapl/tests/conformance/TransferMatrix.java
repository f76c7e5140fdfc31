package org.jdapl.tests.conformance;

import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;

/** Moves ranges of given sizes between two sides, at differing alignments, and checks every byte and event. */
public final class TransferMatrix {
    private final PeerCase test;
    private final Layout here;
    private final Layout there;
    private MemoryKind peerKind;
    private RemoteRegion remote;
    private long passes;

    /** Gives both sides new regions. Their endpoints need a depth of the number of sizes. */
    public TransferMatrix(PeerCase test, MemoryKind nearKind, MemoryKind peerKind, long... sizes) {
        this.test = test;
        here = new Layout(64, sizes);
        there = new Layout(67, sizes);
        test.near.useMemory(nearKind, here.length());
        usePeerMemory(peerKind);
    }

    /** Moves new contents through all ranges, with at most {@code window} requests outstanding. */
    public void pass(Transfer transfer, int window) {
        TestEndpoint near = test.near;
        if (transfer != Transfer.MESSAGE && peerKind.asTarget(near.zone()) != peerKind) {
            test.peer.run(side -> side.memory().close());
            usePeerMemory(peerKind.asTarget(near.zone()));
        }
        Layout target = there;
        long seed = ++passes * 1009;
        if (transfer != Transfer.READ) {
            here.write(near.memory(), seed);
        }
        test.peer.run(side -> {
            if (transfer == Transfer.READ) {
                target.write(side.memory(), seed);
            }
            for (int i = 0; i < target.count(); i++) {
                transfer.prepareTarget(side, target.offset(i), target.size(i), i);
            }
        });
        for (int posted = 0, completed = 0; completed < here.count(); completed++) {
            for (; posted < Math.min(here.count(), completed + window); posted++) {
                RemoteRegion range = remote.slice(there.offset(posted), there.size(posted));
                transfer.post(near.endpoint(), near.memory(), here.offset(posted), here.size(posted), range, posted);
            }
            near.expectSuccess(transfer.operation(), completed, here.size(completed));
        }
        test.peer.run(side -> {
            for (int i = 0; i < target.count(); i++) {
                transfer.expectAtTarget(side, i, target.size(i));
            }
        });
        if (transfer == Transfer.READ) {
            here.assertHolds(near.memory(), seed);
        } else {
            test.checkAfterWrites(side -> target.assertHolds(side.memory(), seed));
        }
    }

    private void usePeerMemory(MemoryKind kind) {
        long length = there.length();
        test.peer.run(side -> side.useMemory(kind, length));
        peerKind = kind;
        remote = test.peer.memory();
    }
}
