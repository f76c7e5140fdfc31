package org.jdapl.tools.doctor;

import java.util.Collection;
import java.util.List;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ProtectionZone;

/**
 * Says in which ways a card can register device memory, and what the others lack. Few applications need any, so a lack
 * is no warning. A finding is the device, the capability and, if that is lacking, the cause, with blanks between them.
 */
final class DeviceMemoryCheck {
    private DeviceMemoryCheck() {}

    /** This runs in a {@link Probe}, which may have an application's older jars. Those give no findings. */
    static List<String> findings(ProtectionZone zone) {
        AdapterAttributes attributes = zone.adapter().attributes();
        boolean proxied =
                !attributes.named().getOrDefault("JDAPL_LOCALITY", "HST").equals("HST");
        if (proxied || !attributes.supports(Capability.OTHER_HOSTS)) {
            return List.of();
        }
        try {
            return List.of(
                    finding(attributes, Capability.DMA_BUF, () -> zone.registerDmaBuf(-1, 0, 0)),
                    finding(attributes, Capability.PEER_MEMORY, () -> zone.registerPeerMemory(0, 0)));
        } catch (NoSuchFieldError | NoSuchMethodError olderJars) {
            return List.of();
        }
    }

    static void report(Collection<String> findings, CheckReport report) {
        for (String finding : findings) {
            String[] words = finding.split(" ", 3);
            String subject = words[0] + " device memory";
            if (words.length == 2) {
                report.ok(subject, "has the capability " + words[1]);
            } else {
                report.skipped(subject, "no " + words[1] + ": " + words[2]);
            }
        }
    }

    /** The library gives the cause of a lack as it refuses a registration. */
    private static String finding(AdapterAttributes attributes, Capability capability, Runnable registration) {
        String finding = attributes.deviceName() + " " + capability;
        try {
            if (!attributes.supports(capability)) {
                registration.run();
            }
            return finding;
        } catch (DatException refusal) {
            return finding + " " + String.valueOf(refusal.getMessage()).replaceFirst("^.*? " + capability + ": ", "");
        }
    }
}
