package org.jdapl.internal.mcm;

/** The same faults with the ucm format. */
public class UcmLossTest extends LossTest {
    @Override
    Format format() {
        return new UcmFormat();
    }
}
