package org.jdapl.internal.mcm;

import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.UcmCodec;

/** The same faults with the ucm format. */
public class UcmLossTest extends LossTest {
    @Override
    CmCodec codec() {
        return new UcmCodec();
    }
}
