package org.jdapl.internal.mcm;

import java.util.Set;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.mcm.wire.McmCodec;

/** Serves the entries that name {@code libdaplomcm} with the UD connection manager and the mcm format. */
public final class McmProvider extends AbstractProvider {
    @Override
    public Set<String> libraries() {
        return Set.of("libdaplomcm");
    }

    @Override
    public boolean hasLocalities() {
        return true;
    }

    @Override
    protected ConnectionManager createCm(CmContext context) {
        return UdConnectionManager.open(context, new McmCodec());
    }

    @Override
    protected CmAttributes describeCm(DeviceAttributes device) {
        return UdConnectionManager.describe(new McmCodec(), device);
    }
}
