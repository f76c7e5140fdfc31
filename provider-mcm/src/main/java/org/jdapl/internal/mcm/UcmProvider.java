package org.jdapl.internal.mcm;

import java.util.Set;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.mcm.wire.UcmCodec;

/** Serves the entries that name {@code libdaploucm} with the UD connection manager and the ucm format. */
public final class UcmProvider extends AbstractProvider {
    @Override
    public Set<String> libraries() {
        return Set.of("libdaploucm");
    }

    @Override
    protected ConnectionManager createCm(CmContext context) {
        return UdConnectionManager.open(context, new UcmCodec());
    }

    @Override
    protected CmAttributes describeCm(DeviceAttributes device) {
        return UdConnectionManager.describe(new UcmCodec(), device);
    }
}
