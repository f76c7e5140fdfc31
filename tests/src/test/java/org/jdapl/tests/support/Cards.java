package org.jdapl.tests.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jdapl.dat.AdapterAttributes;
import org.testng.SkipException;

/** The ways in which a card, real or imitated, is known to fall short of Soft-RoCE. docs/reference/cards.md describes them. */
public final class Cards {
    private static final String IMITATED = "imitated ";
    private static final String INTEL = "vendor 0x8086 ";
    private static final String BROADCOM = "vendor 0x14e4 ";
    private static final String MARVELL = "vendor 0x1077 ";
    private static final String SIW = "vendor 0x626d74 ";

    private Cards() {}

    /** Returns the profile of the driver shim that an adapter has, or an empty string. */
    public static String imitatedBy(AdapterAttributes attributes) {
        String firmware = attributes.firmwareVersion();
        return firmware.startsWith(IMITATED) ? firmware.substring(IMITATED.length()) : "";
    }

    /** Asks the kernel, or the shim, so that an adapter which wrongly takes itself for iWARP fails its tests. */
    public static boolean isIwarp(AdapterAttributes attributes) {
        Path nodeType = Path.of("/sys/class/infiniband", attributes.deviceName(), "node_type");
        try {
            return imitatedBy(attributes).equals("erdma")
                    || (Files.exists(nodeType) && Files.readString(nodeType).contains("RNIC"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static boolean isSiw(AdapterAttributes attributes) {
        return attributes.hardware().startsWith(SIW);
    }

    /** Skips the case on a card whose datagram endpoints end at their first failure. */
    public static void requireRestart(AdapterAttributes attributes) {
        if (attributes.hardware().startsWith(INTEL)) {
            throw new SkipException("irdma cannot restart a queue pair");
        }
    }

    /** Skips the case on a card that is known to have fewer segments. */
    public static void requireSegments(AdapterAttributes attributes, int segments) {
        if (attributes.maxSegments() < segments && attributes.hardware().startsWith(MARVELL)) {
            throw new SkipException("qedr has only " + attributes.maxSegments() + " segments");
        }
    }

    /** Tells whether a failure goes to the oldest suppressed request that no completion has covered. */
    public static boolean flushesFromOldest(AdapterAttributes attributes) {
        return attributes.hardware().startsWith(INTEL) || attributes.hardware().startsWith(BROADCOM);
    }
}
