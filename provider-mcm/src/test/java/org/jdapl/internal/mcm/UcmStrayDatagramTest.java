package org.jdapl.internal.mcm;

/** The same datagrams with the ucm format. */
public class UcmStrayDatagramTest extends StrayDatagramTest {
    @Override
    Format format() {
        return new UcmFormat();
    }
}
