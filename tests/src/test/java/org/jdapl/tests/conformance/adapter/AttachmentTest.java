package org.jdapl.tests.conformance.adapter;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.ServiceType;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** The application's object on each DAT object. */
public final class AttachmentTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public AttachmentTest(String entry) {
        super(entry);
    }

    @Test
    public void everyObjectKeepsItsOwnAlsoOnceClosed() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            List<DatObject> all = oneOfEach(own);
            for (DatObject object : all) {
                assertNull(object.attachment(), object.toString());
                object.setAttachment(List.of(object));
            }
            all.forEach(object -> assertEquals(object.attachment(), List.of(object)));

            own.adapter().close();
            for (DatObject object : all) {
                assertTrue(object.isClosed(), object.toString());
                assertEquals(object.attachment(), List.of(object));
                object.setAttachment(null);
                assertNull(object.attachment());
            }
        }
    }

    @Test
    public void eventsLeadToItAfterAModifyAndAReset() {
        Object session = new Object();
        Endpoint endpoint = near.endpoint();
        endpoint.setAttachment(session);
        endpoint.modify(endpoint.options());
        far.servicePoint().setAttachment("service");
        ConnectionRequest request = near.requestAt(far.servicePoint());
        assertEquals(request.servicePoint().attachment(), "service");
        request.reject();
        assertSame(Events.next(near.events()).endpoint().attachment(), session);

        endpoint.reset();
        near.receive(8, 1);
        endpoint.close();
        assertSame(Events.next(near.events()).endpoint().attachment(), session);
    }

    private List<DatObject> oneOfEach(TestEndpoint side) {
        List<DatObject> all = new ArrayList<>(List.of(
                side.adapter(),
                side.adapter().asyncDispatcher(),
                side.zone(),
                side.events(),
                side.endpoint(),
                side.memory(),
                side.servicePoint(),
                side.reserve(),
                side.newNotificationObject(),
                near.requestAt(side.servicePoint())));
        if (attributes().supports(Capability.SHARED_RECEIVE_QUEUES)) {
            all.add(side.zone().createSharedReceiveQueue(1, 1));
        }
        if (attributes().supports(Capability.MEMORY_WINDOWS)) {
            all.add(side.zone().createMemoryWindow());
        }
        if (attributes().supports(Capability.DATAGRAMS)) {
            Endpoint datagram = side.useEndpoint(options -> options.serviceType(ServiceType.DATAGRAM));
            all.add(datagram);
            all.add(side.zone().createAddressHandle(datagram.localAddress()));
        }
        return all;
    }
}
