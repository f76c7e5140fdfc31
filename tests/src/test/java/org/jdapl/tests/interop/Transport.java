package org.jdapl.tests.interop;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jdapl.tests.support.Localities;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;

/** A provider, and its entry on the verbs device. */
public enum Transport {
    SCM,
    CMA,
    UCM,
    MCM,
    /** This and the next two are mcm through the proxy. C ignores the locality in such an entry. */
    MSS,
    MXS,
    MFO;

    /** The providers that are paired with C's. On RoCE, C works only with the default two. */
    static final List<Transport> SHARED_WITH_C = Stream.of(
                    System.getProperty("jdapl.test.sharedWithC", "scm,cma").split(",", -1))
            .map(name -> valueOf(name.toUpperCase(Locale.ROOT)))
            .toList();

    /** Of the providers with which C works on RoCE, none can use datagram endpoints there. C's mcm has none at all. */
    static Stream<Transport> datagramsSharedWithC() {
        return SHARED_WITH_C.stream().filter(transport -> transport == UCM);
    }

    /** Returns this host's IP address on the device's network. */
    static String host() {
        try (TestEndpoint testEndpoint = CMA.newTestEndpoint()) {
            return testEndpoint.adapter().address().host().getHostAddress();
        }
    }

    boolean isProxied() {
        return this == MSS || this == MXS || this == MFO;
    }

    /** With mcm, C's dtest leaves out its reads and messages, and C's dtestx its atomic operations. */
    boolean hasReadsAndAtomicsInC() {
        return this != MCM && !isProxied();
    }

    String entry() {
        if (isProxied()) {
            return Localities.entry(MCM.entry(), name());
        }
        String property = "jdapl.test." + name().toLowerCase(Locale.ROOT);
        return Objects.requireNonNull(System.getProperty(property), "the property " + property + " must name an entry");
    }

    TestEndpoint newTestEndpoint() {
        return SharedAdapters.newTestEndpoint(entry(), "interop");
    }
}
