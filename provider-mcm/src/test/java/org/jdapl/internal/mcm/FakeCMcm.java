package org.jdapl.internal.mcm;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/**
 * Behaves as a process of C's mcm does on a host. It always has two queue pairs, has its process id as every id, connects
 * from the highest port, accepts every REQ, and answers nothing that belongs to no connection.
 */
final class FakeCMcm {
    static final int PID = 4321;

    private static final int HIGHEST_PORT = 0xffff;
    private static final ConnParams LIMITS = new ConnParams(2048, 4);

    final List<UdCmMessage> received = new ArrayList<>();

    /** The number of the newest endpoint's receiving queue pair. The transmitting one has the next number. */
    int receiver = 100;

    private final FakeFabric fabric;
    private final QueuePairAddress cmQp;

    FakeCMcm(FakeFabric fabric, FabricAddress port) {
        this.fabric = fabric;
        cmQp = new QueuePairAddress(port, FakeFabric.CM_QP_NUMBER);
        fabric.attach(port, this::receive);
    }

    /** Returns the address as C's test programs pass it on, which is without the GID. */
    IaAddress address() {
        return IaAddress.ofFabric(cmQp.port().lid(), cmQp.number(), new byte[16], 0x0001_0004);
    }

    /** Sends a REQ for a new endpoint, and returns it. */
    UdCmMessage connect(IaAddress adapter, long qualifier) {
        CmPeer listener = CmPeer.of(QueuePairAddress.of(adapter), (int) qualifier, CmPeer.NO_ID);
        return send(CmOp.REQ, newEndpoint(HIGHEST_PORT), listener);
    }

    void disconnect() {
        UdCmMessage reply = last(CmOp.REP);
        send(CmOp.DREQ, reply.destination(), reply.source());
    }

    List<CmOp> ops() {
        return received.stream().map(UdCmMessage::op).toList();
    }

    UdCmMessage last(CmOp op) {
        return received.get(ops().lastIndexOf(op));
    }

    private void receive(UdCmMessage message) {
        received.add(message);
        if (message.op() == CmOp.REQ) {
            send(CmOp.REP, newEndpoint(message.destination().port()), message.source());
        } else if (message.op() == CmOp.REP) {
            send(CmOp.RTU, message.destination(), message.source());
        }
    }

    private CmPeer newEndpoint(int port) {
        receiver += 2;
        return CmPeer.of(cmQp, port, PID).withEndpoint(new QueuePairAddress(cmQp.port(), receiver), receiver + 1);
    }

    private UdCmMessage send(CmOp op, CmPeer from, CmPeer to) {
        UdCmMessage message = new UdCmMessage(op, from, to, LIMITS, UdCmMessage.NO_DATA, 0);
        fabric.inject(message);
        return message;
    }
}
