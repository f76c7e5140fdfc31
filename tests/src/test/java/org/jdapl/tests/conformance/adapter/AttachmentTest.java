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
        Endpoint endpoint = local.endpoint();
        endpoint.setAttachment(session);
        endpoint.modify(endpoint.options());
        remote.servicePoint().setAttachment("service");
        ConnectionRequest request = local.requestAt(remote.servicePoint());
        assertEquals(request.servicePoint().attachment(), "service");
        request.reject();
        assertSame(Events.next(local.events()).endpoint().attachment(), session);

        endpoint.reset();
        local.receive(8, 1);
        endpoint.close();
        assertSame(Events.next(local.events()).endpoint().attachment(), session);
    }

    private List<DatObject> oneOfEach(TestEndpoint testEndpoint) {
        List<DatObject> all = new ArrayList<>(List.of(
                testEndpoint.adapter(),
                testEndpoint.adapter().asyncDispatcher(),
                testEndpoint.zone(),
                testEndpoint.events(),
                testEndpoint.endpoint(),
                testEndpoint.memory(),
                testEndpoint.servicePoint(),
                testEndpoint.reserve(),
                testEndpoint.newNotificationObject(),
                local.requestAt(testEndpoint.servicePoint())));
        if (attributes().supports(Capability.SHARED_RECEIVE_QUEUES)) {
            all.add(testEndpoint.zone().createSharedReceiveQueue(1, 1));
        }
        if (attributes().supports(Capability.MEMORY_WINDOWS)) {
            all.add(testEndpoint.zone().createMemoryWindow());
        }
        if (attributes().supports(Capability.DATAGRAMS)) {
            Endpoint datagram = testEndpoint.useEndpoint(options -> options.serviceType(ServiceType.DATAGRAM));
            all.add(datagram);
            all.add(testEndpoint.zone().createAddressHandle(datagram.localAddress()));
        }
        return all;
    }
}
