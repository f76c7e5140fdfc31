package org.jdapl.internal.proxy.wire;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import org.jdapl.internal.common.buffer.Mapping;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public final class QueueStatusTest {
    private Mapping page;
    private QueueStatus status;

    @BeforeMethod
    public void map() {
        page = Mapping.anonymous(Mapping.pageSize());
        status = new QueueStatus(page.address());
    }

    @AfterMethod
    public void unmap() {
        page.unmap();
    }

    @Test
    public void claimedConnectionCannotBeForbidden() {
        assertTrue(status.claimConnection());
        assertFalse(status.forbidConnection());
        assertTrue(status.claimConnection(), "the second QP of a split pair");
    }

    @Test
    public void forbiddenConnectionCannotBeClaimed() {
        assertTrue(status.forbidConnection());
        assertFalse(status.claimConnection());
    }

    @Test
    public void postsAreWithdrawnOnlyWhenThoseClaimedHaveFinished() {
        assertTrue(status.claimPosts(0, 3));
        assertFalse(status.withdrawPosts(2));
        assertTrue(status.withdrawPosts(3));
        assertFalse(status.claimPosts(3, 1));

        status.rewind();
        assertTrue(status.claimPosts(0, 1));
    }

    @Test
    public void waitBelongsToOneRequest() {
        assertFalse(status.waitsForPeersReceive(0));
        status.setWaitsForPeersReceive(0, true);
        assertTrue(status.waitsForPeersReceive(0));
        assertFalse(status.waitsForPeersReceive(1));
    }

    @Test
    public void longCauseStaysInsideTheStatus() {
        status.setCause("x".repeat(2 * QueueStatus.BYTES));
        assertEquals(status.cause(), "x".repeat(876));
        assertEquals(new QueueStatus(page.address() + QueueStatus.BYTES).droppedDatagrams(), 0);
    }

    @Test
    public void withoutAStatusTheClientCanForbidNothing() {
        assertFalse(QueueStatus.NONE.forbidConnection());
        assertFalse(QueueStatus.NONE.withdrawPosts(0));
        assertTrue(QueueStatus.NONE.claimConnection());
        assertTrue(QueueStatus.NONE.claimPosts(0, 1));
    }
}
