package org.jdapl.tests.conformance.transfer;

import java.util.List;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.conformance.TransferMatrix;
import org.jdapl.tests.support.MemoryKind;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Transfers of 1 GiB, or of the most that the adapter takes, between two processes. */
public final class LargestTransferTest extends PeerCase {
    @Factory(dataProvider = "entries")
    public LargestTransferTest(String entry) {
        super(entry, Placement.TWO_PROCESSES);
    }

    @Test(dataProvider = "memoryKinds")
    public void largestTransfersArriveIntact(MemoryKind kind) {
        local.connect(peer);
        TransferMatrix matrix = new TransferMatrix(this, kind, kind, Math.min(1024 * MIB, largestSize()));
        for (Transfer transfer : List.of(Transfer.MESSAGE, Transfer.WRITE, Transfer.READ)) {
            require(transfer);
            matrix.pass(transfer, 1);
        }
    }
}
