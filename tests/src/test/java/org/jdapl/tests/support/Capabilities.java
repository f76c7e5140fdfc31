package org.jdapl.tests.support;

import static org.jdapl.dat.Capability.ACKNOWLEDGED_COMPLETIONS;
import static org.jdapl.dat.Capability.ATOMICS;
import static org.jdapl.dat.Capability.DATAGRAMS;
import static org.jdapl.dat.Capability.DATAGRAM_CONNECT;
import static org.jdapl.dat.Capability.DMA_BUF;
import static org.jdapl.dat.Capability.EXACT_PRIVATE_DATA;
import static org.jdapl.dat.Capability.HOST_ADDRESSING;
import static org.jdapl.dat.Capability.IMMEDIATE_DATA;
import static org.jdapl.dat.Capability.IMPLICIT_ON_DEMAND_PAGING;
import static org.jdapl.dat.Capability.MEMORY_WINDOWS;
import static org.jdapl.dat.Capability.ON_DEMAND_PAGING;
import static org.jdapl.dat.Capability.OTHER_HOSTS;
import static org.jdapl.dat.Capability.PEER_DEATH_DETECTION;
import static org.jdapl.dat.Capability.PEER_MEMORY;
import static org.jdapl.dat.Capability.RDMA_READ;
import static org.jdapl.dat.Capability.READ_WITHOUT_REMOTE_WRITE;
import static org.jdapl.dat.Capability.REMOTE_ACCESS_TO_ANY_MEMORY;
import static org.jdapl.dat.Capability.SEND_WAITS_FOR_RECEIVE;
import static org.jdapl.dat.Capability.SHARED_RECEIVE_QUEUES;
import static org.testng.Assert.assertEquals;

import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.testng.SkipException;

/**
 * What each device, connection manager and locality must be able to do. The tests state this themselves, so that a
 * capability that the product loses is a failure, and not a reason to skip the cases that need it.
 */
public final class Capabilities {
    private static final Set<Capability> EVERY_DEVICE = Set.of(RDMA_READ, REMOTE_ACCESS_TO_ANY_MEMORY);

    /** What iWARP cannot promise, and every other transport does. */
    private static final Set<Capability> BEYOND_IWARP = Set.of(
            IMMEDIATE_DATA, DATAGRAMS, SEND_WAITS_FOR_RECEIVE, READ_WITHOUT_REMOTE_WRITE, ACKNOWLEDGED_COMPLETIONS);

    /** scif0 and Soft-RoCE have these. A card may lack them. */
    private static final Set<Capability> SOFTWARE_DEVICES = Set.of(ATOMICS, SHARED_RECEIVE_QUEUES, MEMORY_WINDOWS);

    /** On Soft-RoCE too, these depend on the kernel. */
    private static final Set<Capability> PAGING = Set.of(ON_DEMAND_PAGING, IMPLICIT_ON_DEMAND_PAGING);

    /** What each profile of the driver shim lacks, from its driver's source. It has all else that Soft-RoCE has. */
    private static final Map<String, Set<Capability>> LACKED_BY_IMITATION = Map.of(
            "mlx5-sriov", Set.of(ATOMICS),
            "irdma", Set.of(ATOMICS, SHARED_RECEIVE_QUEUES),
            "bnxt_re", Set.of(MEMORY_WINDOWS),
            "qedr", Set.of(DATAGRAMS, DATAGRAM_CONNECT, SHARED_RECEIVE_QUEUES, MEMORY_WINDOWS),
            "hfi1", Set.of(MEMORY_WINDOWS),
            "mana", Set.of(DATAGRAMS, DATAGRAM_CONNECT, ATOMICS, SHARED_RECEIVE_QUEUES, MEMORY_WINDOWS),
            "few-segments", SOFTWARE_DEVICES);

    private static final Set<Capability> DEVICE_MEMORY = Set.of(DMA_BUF, PEER_MEMORY);

    /** The profiles of the driver shim whose drivers take a dma-buf. */
    private static final String IMITATES_DMA_BUF = "mlx5.*|irdma|bnxt_re";

    private Capabilities() {}

    /** Skips the case if the test endpoint's adapter lacks one of the capabilities, and is not expected to have it. */
    public static void require(TestEndpoint testEndpoint, Capability... needed) {
        require(testEndpoint.adapter().attributes(), needed);
    }

    static void require(AdapterAttributes attributes, Capability... needed) {
        for (Capability capability : needed) {
            if (!attributes.supports(capability)) {
                assertAsExpected(attributes);
                throw new SkipException(describe(attributes) + " declares no capability for " + capability);
            }
        }
    }

    /** Asserts that an adapter declares all that it must, and nothing that it cannot have. */
    public static void assertAsExpected(AdapterAttributes attributes) {
        Set<Capability> declared = EnumSet.allOf(Capability.class);
        declared.removeIf(capability -> !attributes.supports(capability));
        Set<Capability> expected = required(attributes);
        optional(attributes).stream().filter(declared::contains).forEach(expected::add);
        assertEquals(declared.toString(), expected.toString(), "the capabilities of " + describe(attributes));
    }

    private static String describe(AdapterAttributes attributes) {
        return attributes.deviceName() + " with " + attributes.providerName() + " as " + locality(attributes);
    }

    private static Set<Capability> required(AdapterAttributes attributes) {
        Set<Capability> required = EnumSet.copyOf(EVERY_DEVICE);
        required.addAll(isScif(attributes) ? Set.of(PEER_DEATH_DETECTION, HOST_ADDRESSING) : Set.of(OTHER_HOSTS));
        required.addAll(Cards.isIwarp(attributes) ? Set.of(EXACT_PRIVATE_DATA) : BEYOND_IWARP);
        if (Cards.isSiw(attributes)) {
            required.add(SHARED_RECEIVE_QUEUES);
        }
        if (isSoftware(attributes)) {
            required.addAll(SOFTWARE_DEVICES);
        }
        required.addAll(
                switch (attributes.providerName()) {
                    case "SCM" -> Set.of(EXACT_PRIVATE_DATA, DATAGRAM_CONNECT, HOST_ADDRESSING, PEER_DEATH_DETECTION);
                    case "CMA" -> Set.of(HOST_ADDRESSING, PEER_DEATH_DETECTION);
                    case "UCM", "MCM" -> Set.of(EXACT_PRIVATE_DATA, DATAGRAM_CONNECT);
                    default -> throw new AssertionError("no capabilities are listed for " + attributes.providerName());
                });
        if (Cards.imitatedBy(attributes).matches(IMITATES_DMA_BUF)) {
            required.add(DMA_BUF);
        }
        required.removeAll(LACKED_BY_IMITATION.getOrDefault(Cards.imitatedBy(attributes), Set.of()));
        required.removeAll(withheldByTheProxy(attributes));
        return required;
    }

    private static Set<Capability> optional(AdapterAttributes attributes) {
        Set<Capability> optional = EnumSet.noneOf(Capability.class);
        if (!isScif(attributes)) {
            optional.addAll(PAGING);
        }
        if (!isSoftware(attributes) && !Cards.isSiw(attributes)) {
            optional.addAll(SOFTWARE_DEVICES);
            optional.addAll(DEVICE_MEMORY);
        }
        optional.removeAll(withheldByTheProxy(attributes));
        return optional;
    }

    private static Set<Capability> withheldByTheProxy(AdapterAttributes attributes) {
        Set<Capability> withheld = EnumSet.noneOf(Capability.class);
        if (!locality(attributes).equals("HST")) {
            withheld.add(REMOTE_ACCESS_TO_ANY_MEMORY);
            withheld.addAll(PAGING);
            withheld.addAll(DEVICE_MEMORY);
        }
        if (locality(attributes).equals("MSS")) {
            withheld.add(MEMORY_WINDOWS);
        }
        return withheld;
    }

    private static boolean isSoftware(AdapterAttributes attributes) {
        return isScif(attributes) || attributes.deviceName().startsWith("rxe");
    }

    private static boolean isScif(AdapterAttributes attributes) {
        return attributes.deviceName().equals("scif0");
    }

    private static String locality(AdapterAttributes attributes) {
        return attributes.named().get("JDAPL_LOCALITY");
    }
}
