package org.jdapl.internal.mcm;

import java.util.Set;
import org.jdapl.internal.common.core.HandshakeProvider;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeAttributes;
import org.jdapl.internal.common.handshake.HandshakeContext;

/** Serves the entries that name {@code libdaplomcm}: the datagram handshake in the mcm format. */
public final class McmProvider extends HandshakeProvider {
    @Override
    public Set<String> libraries() {
        return Set.of("libdaplomcm");
    }

    @Override
    public boolean hasLocalities() {
        return true;
    }

    @Override
    protected Handshake createHandshake(HandshakeContext context) {
        return DatagramHandshake.open(context, new McmFormat());
    }

    @Override
    protected HandshakeAttributes describeHandshake(DeviceAttributes device) {
        return DatagramHandshake.describe(new McmFormat(), device);
    }
}
