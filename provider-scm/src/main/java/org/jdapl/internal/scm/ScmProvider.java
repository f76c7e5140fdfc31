package org.jdapl.internal.scm;

import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.wire.CmMessage;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.common.device.DeviceAttributes;

/** Serves the entries that name {@code libdaploscm} with the socket connection manager. */
public final class ScmProvider extends AbstractProvider {
    @Override
    public Set<String> libraries() {
        return Set.of("libdaploscm");
    }

    @Override
    protected ConnectionManager createCm(CmContext context) {
        return new ScmConnectionManager(context);
    }

    @Override
    protected CmAttributes describeCm(DeviceAttributes device) {
        return new CmAttributes(
                "SCM",
                CmMessage.MAX_PRIVATE_DATA,
                Set.of(
                        Capability.EXACT_PRIVATE_DATA,
                        Capability.HOST_ADDRESSING,
                        Capability.PEER_DEATH_DETECTION,
                        Capability.DATAGRAM_CONNECT));
    }
}
