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
        RemoteRegion target = bind(START);
        assertWritable(target, START);
        RemoteRegion shifted = RemoteRegion.of(target.address() + shift, SIZE, target.key());
        transfer.post(remote.endpoint(), remote.memory(), 0, SIZE, shifted, 1);
        expectRefusedAccess(transfer.operation(), 1);
    }

    @Test
    public void atomicOperationOnTheWordAfterTheWindowIsRefused() {
        useWindow();
        RemoteRegion target = bind(START, Set.of(REMOTE_ATOMIC));
        RemoteRegion after = RemoteRegion.of(target.address() + SIZE, 8, target.key());
        remote.endpoint().postFetchAndAdd(remote.memory(), 0, after, 0, 1, 1);
        expectRefusedAccess(FETCH_AND_ADD, 1);
    }

    @Test
    public void keyCannotBeInvalidatedTwice() {
        useWindow();
        RemoteRegion target = bind(START);
        invalidate(target);
        assertCannotInvalidate(target);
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
        RemoteRegion target = bind(START);
        Endpoint owner = local.endpoint();
        Endpoint user = remote.endpoint();
        reconnect();
        assertCannotInvalidate(target);
        local.useEndpoint(owner);
        remote.useEndpoint(user);
        assertWritable(target, START);
    }
}
