package examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;

import java.nio.ByteBuffer;
import java.time.Duration;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.registry.Dat;

/**
 * The connection set-up of a C DAT program, call by call. It frees each object as C must; a program that is written
 * for Java needs to close only the adapter.
 *
 * <pre>
 * PortedFromC ENTRY                          prints ADDRESS QUALIFIER, then received: TEXT
 * PortedFromC ENTRY ADDRESS QUALIFIER TEXT   prints sent
 * </pre>
 */
public class PortedFromC {
    private static final Duration TIMEOUT = Duration.ofMinutes(10);
    private static final int BUFFER_BYTES = 4096;

    public static void main(String[] args) throws InterruptedException {
        if (args.length != 1 && (args.length != 4 || args[3].getBytes(UTF_8).length > BUFFER_BYTES)) {
            System.err.println("usage: PortedFromC ENTRY [ADDRESS QUALIFIER TEXT], with at most 4096 bytes of TEXT");
            System.exit(2);
        }
        InterfaceAdapter ia = Dat.open(args[0]); // dat_ia_open
        ProtectionZone pz = ia.createProtectionZone(); // dat_pz_create
        // A dispatcher takes no flags: the use that is made of it decides what it gets.
        EventDispatcher crEvd = ia.createEventDispatcher(8); // dat_evd_create, DAT_EVD_CR_FLAG
        EventDispatcher connEvd = ia.createEventDispatcher(8); // dat_evd_create, DAT_EVD_CONNECTION_FLAG
        EventDispatcher dtoEvd = ia.createEventDispatcher(8); // dat_evd_create, DAT_EVD_DTO_FLAG
        LocalMemoryRegion lmr = pz.allocate(BUFFER_BYTES, LOCAL_WRITE, REMOTE_WRITE); // malloc, dat_lmr_create
        EndpointOptions attributes = EndpointOptions.builder(dtoEvd) // DAT_EP_ATTR, and the EVDs
                .connectionDispatcher(connEvd)
                .requestDepth(2) // max_request_dtos
                .receiveDepth(1) // max_recv_dtos
                .maxSegments(1) // max_request_iov, max_recv_iov
                .build();
        Endpoint ep = pz.createEndpoint(attributes); // dat_ep_create

        if (args.length == 1) {
            serve(ia, crEvd, ep, lmr);
        } else {
            send(ep, lmr, IaAddress.of(args[1]), Long.parseLong(args[2]), args[3].getBytes(UTF_8));
        }

        ep.close(); // dat_ep_free
        lmr.close(); // dat_lmr_free, free
        dtoEvd.close(); // dat_evd_free
        connEvd.close(); // dat_evd_free
        crEvd.close(); // dat_evd_free
        pz.close(); // dat_pz_free
        ia.closeGracefully(); // dat_ia_close, DAT_CLOSE_GRACEFUL_FLAG: throws if a free was forgotten
    }

    static void serve(InterfaceAdapter ia, EventDispatcher crEvd, Endpoint ep, LocalMemoryRegion lmr)
            throws InterruptedException {
        EventDispatcher connEvd = ep.options().connectionDispatcher(); // dat_ep_query
        ep.postReceive(lmr, 0, 0, /* cookie= */ 1); // dat_ep_post_recv, for a message of no bytes
        PublicServicePoint psp = ia.createPublicServicePoint(crEvd); // dat_psp_create_any
        System.out.println(ia.address() + " " + psp.qualifier()); // dat_ia_query

        ConnectionRequest cr =
                crEvd.expect(EventType.CONNECTION_REQUEST, TIMEOUT).request(); // dat_evd_wait
        int length = ByteBuffer.wrap(cr.privateData()).getInt(); // dat_cr_query, ntohl
        cr.accept(ep, lmr.remote().toTriplet()); // dat_cr_accept, with a DAT_RMR_TRIPLET in network order
        connEvd.expect(EventType.ESTABLISHED, TIMEOUT);

        // The write gives no event here, but its bytes arrive before the send that follows it.
        ep.options().receiveDispatcher().expect(EventType.COMPLETION, TIMEOUT);
        System.out.println("received: " + UTF_8.decode(lmr.view(0, length)));
        connEvd.expect(EventType.DISCONNECTED, TIMEOUT);
        psp.close(); // dat_psp_free
    }

    static void send(Endpoint ep, LocalMemoryRegion lmr, IaAddress address, long qualifier, byte[] text)
            throws InterruptedException {
        EventDispatcher connEvd = ep.options().connectionDispatcher(); // dat_ep_query
        EventDispatcher dtoEvd = ep.options().requestDispatcher();
        byte[] length = ByteBuffer.allocate(Integer.BYTES).putInt(text.length).array(); // htonl
        ep.connect(address, qualifier, TIMEOUT, length); // dat_ep_connect
        RemoteRegion target = RemoteRegion.fromTriplet(
                connEvd.expect(EventType.ESTABLISHED, TIMEOUT).privateData());

        lmr.put(0, text); // memcpy
        ep.postRdmaWrite(lmr, 0, text.length, target, 0, /* cookie= */ 2); // dat_ep_post_rdma_write
        ep.postSend(lmr, 0, 0, /* cookie= */ 3); // dat_ep_post_send
        dtoEvd.expect(EventType.COMPLETION, TIMEOUT);
        dtoEvd.expect(EventType.COMPLETION, TIMEOUT);

        ep.disconnectGracefully(TIMEOUT); // dat_ep_disconnect, DAT_CLOSE_GRACEFUL_FLAG
        connEvd.expect(EventType.DISCONNECTED, TIMEOUT);
        System.out.println("sent");
    }
}
