package org.jdapl.internal.scm;

import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.core.HandshakeProvider;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.handshake.CmMessage;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeAttributes;
import org.jdapl.internal.common.handshake.HandshakeContext;

/** Serves the entries that name {@code libdaploscm}: the socket handshake. */
public final class ScmProvider extends HandshakeProvider {
    @Override
    public Set<String> libraries() {
        return Set.of("libdaploscm");
    }

    @Override
    protected Handshake createHandshake(HandshakeContext context) {
        return new SocketHandshake(context);
    }

    @Override
    protected HandshakeAttributes describeHandshake(DeviceAttributes device) {
        return new HandshakeAttributes(
                "SCM",
                CmMessage.MAX_PRIVATE_DATA,
                Set.of(
                        Capability.EXACT_PRIVATE_DATA,
                        Capability.HOST_ADDRESSING,
                        Capability.PEER_DEATH_DETECTION,
                        Capability.DATAGRAM_CONNECT));
    }
}
