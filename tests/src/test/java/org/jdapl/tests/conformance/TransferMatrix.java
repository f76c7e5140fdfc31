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
    private RemoteRegion remoteRegion;
    private long passes;

    /** Gives both sides new regions. Their endpoints need a depth of the number of sizes. */
    public TransferMatrix(PeerCase test, MemoryKind localKind, MemoryKind peerKind, long... sizes) {
        this.test = test;
        here = new Layout(64, sizes);
        there = new Layout(67, sizes);
        test.local.useMemory(localKind, here.length());
        usePeerMemory(peerKind);
    }

    /** Moves new contents through all ranges, with at most {@code window} requests outstanding. */
    public void pass(Transfer transfer, int window) {
        TestEndpoint local = test.local;
        if (transfer != Transfer.MESSAGE && peerKind.asTarget(local.zone()) != peerKind) {
            test.peer.run(remote -> remote.memory().close());
            usePeerMemory(peerKind.asTarget(local.zone()));
        }
        Layout target = there;
        long seed = ++passes * 1009;
        if (transfer != Transfer.READ) {
            here.write(local.memory(), seed);
        }
        test.peer.run(remote -> {
            if (transfer == Transfer.READ) {
                target.write(remote.memory(), seed);
            }
            for (int i = 0; i < target.count(); i++) {
                transfer.prepareTarget(remote, target.offset(i), target.size(i), i);
            }
        });
        for (int posted = 0, completed = 0; completed < here.count(); completed++) {
            for (; posted < Math.min(here.count(), completed + window); posted++) {
                RemoteRegion range = remoteRegion.slice(there.offset(posted), there.size(posted));
                transfer.post(local.endpoint(), local.memory(), here.offset(posted), here.size(posted), range, posted);
            }
            local.expectSuccess(transfer.operation(), completed, here.size(completed));
        }
        test.peer.run(remote -> {
            for (int i = 0; i < target.count(); i++) {
                transfer.expectAtTarget(remote, i, target.size(i));
            }
        });
        if (transfer == Transfer.READ) {
            here.assertHolds(local.memory(), seed);
        } else {
            test.checkAfterWrites(remote -> target.assertHolds(remote.memory(), seed));
        }
    }

    private void usePeerMemory(MemoryKind kind) {
        long length = there.length();
        test.peer.run(remote -> remote.useMemory(kind, length));
        peerKind = kind;
        remoteRegion = test.peer.memory();
    }
}
