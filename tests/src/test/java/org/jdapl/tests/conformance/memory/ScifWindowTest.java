package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.Operation.FETCH_AND_ADD;
import static org.jdapl.dat.Privilege.REMOTE_ATOMIC;

import java.util.Set;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.conformance.Transfer;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/**
 * The rules of windows that Soft-RoCE does not keep, on scif0 alone. Soft-RoCE checks an access against the region
 * only, lets any connection of the zone revoke a key, and can crash its kernel when a key is revoked twice.
 */
public final class ScifWindowTest extends WindowCase {
    @Factory(dataProvider = "scifEntries")
    public ScifWindowTest(String entry) {
        super(entry);
    }

    @DataProvider
    public static Object[][] overhangs() {
        return combinations(new Object[] {-1, 1}, new Object[] {Transfer.WRITE, Transfer.READ});
    }

    @Test(dataProvider = "overhangs")
    public void accessOutsideTheWindowButInsideItsRegionIsRefused(int shift, Transfer transfer) {
        useWindow();
        RemoteRegion remote = bind(START);
        assertWritable(remote, START);
        RemoteRegion shifted = RemoteRegion.of(remote.address() + shift, SIZE, remote.key());
        transfer.post(far.endpoint(), far.memory(), 0, SIZE, shifted, 1);
        expectRefusedAccess(transfer.operation(), 1);
    }

    @Test
    public void atomicOperationOnTheWordAfterTheWindowIsRefused() {
        useWindow();
        RemoteRegion remote = bind(START, Set.of(REMOTE_ATOMIC));
        RemoteRegion after = RemoteRegion.of(remote.address() + SIZE, 8, remote.key());
        far.endpoint().postFetchAndAdd(far.memory(), 0, after, 0, 1, 1);
        expectRefusedAccess(FETCH_AND_ADD, 1);
    }

    @Test
    public void keyCannotBeInvalidatedTwice() {
        useWindow();
        RemoteRegion remote = bind(START);
        invalidate(remote);
        assertCannotInvalidate(remote);
    }

    @Test
    public void keyFromBeforeARebindCannotBeInvalidated() {
        useWindow();
        RemoteRegion stale = bind(START);
        bind(START);
        assertCannotInvalidate(stale);
    }

    @Test
    public void keyOfAnotherConnectionCannotBeInvalidated() {
        useWindow();
        RemoteRegion remote = bind(START);
        Endpoint owner = near.endpoint();
        Endpoint user = far.endpoint();
        reconnect();
        assertCannotInvalidate(remote);
        near.useEndpoint(owner);
        far.useEndpoint(user);
        assertWritable(remote, START);
    }
}
