package org.jdapl.tests.interop;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;

/** A provider, and its entry on the verbs device. */
public enum Transport {
    SCM,
    CMA,
    UCM,
    MCM;

    /** The providers with which C works on RoCE. */
    static final List<Transport> SHARED_WITH_C = List.of(SCM, CMA);

    /** Returns this host's IP address on the device's network. */
    static String host() {
        try (TestEndpoint testEndpoint = SCM.newTestEndpoint()) {
            return testEndpoint.adapter().address().host().getHostAddress();
        }
    }

    String entry() {
        String property = "jdapl.test." + name().toLowerCase(Locale.ROOT);
        return Objects.requireNonNull(System.getProperty(property), "the property " + property + " must name an entry");
    }

    TestEndpoint newTestEndpoint() {
        return SharedAdapters.newTestEndpoint(entry(), "interop");
    }
}
