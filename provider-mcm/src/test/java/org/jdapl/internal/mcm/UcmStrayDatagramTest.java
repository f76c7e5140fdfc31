package org.jdapl.internal.mcm;

import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.UcmCodec;

/** The same datagrams with the ucm format. */
public class UcmStrayDatagramTest extends StrayDatagramTest {
    @Override
    CmCodec codec() {
        return new UcmCodec();
    }
}
