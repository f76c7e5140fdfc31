package org.jdapl.internal.common.core.memory;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.NumaPolicy;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.work.Registration;

/** An adapter's way of registering memory, from its settings and from what its device can do. */
public final class RegistrationPolicy {

    /** The largest page size of the supported platforms. */
    private static final long MIN_CHUNK_SIZE = 64 << 10;

    private enum Method {
        CACHE,
        ODP,
        DIRECT
    }

    /** The methods that the device supports, in the order that the settings give. */
    private final List<Method> methods;

    private final boolean implicit;
    private final long odpMaxSize;
    private final boolean prefetch;
    private final boolean chunks;
    private final long threshold;
    private final long chunkSize;
    private final boolean bindsThreads;
    private final NumaPolicy placement;

    /** @param chunks false through a proxy, which registers each region whole */
    public RegistrationPolicy(Settings settings, Set<Capability> device, boolean chunks, NumaPolicy placement) {
        this.placement = placement;
        this.chunks = chunks;
        methods = readMethods(settings, device.contains(Capability.ON_DEMAND_PAGING));
        implicit = device.contains(Capability.IMPLICIT_ON_DEMAND_PAGING) && settings.isOn(Setting.JDAPL_ODP_IMPLICIT);
        odpMaxSize = settings.bytes(Setting.JDAPL_ODP_MAX_SIZE);
        prefetch = settings.isOn(Setting.JDAPL_ODP_PREFETCH);
        threshold = settings.bytes(Setting.JDAPL_CHUNK_THRESHOLD);
        chunkSize = settings.bytes(Setting.JDAPL_CHUNK_SIZE);
        bindsThreads = settings.isOn(Setting.JDAPL_CHUNK_BIND);
        if (chunkSize < MIN_CHUNK_SIZE || Long.bitCount(chunkSize) != 1) {
            throw settings.invalid(Setting.JDAPL_CHUNK_SIZE, "a power of two, and at least 64K");
        }
    }

    /** Names the method that is in force. */
    public String method() {
        return methods.get(0) == Method.ODP
                ? (implicit ? "odp-implicit" : "odp-explicit")
                : methods.get(0).name().toLowerCase(Locale.ROOT);
    }

    /** Tells whether a registration cache keeps a region after its release. */
    boolean caches() {
        return methods.get(0) != Method.DIRECT;
    }

    NumaPolicy placement() {
        return placement;
    }

    boolean isChunked(long length) {
        return chunks && length > threshold;
    }

    /** Returns how many segments an operation may need beyond the application's, since each chunk takes one. */
    int spareSegments(int segments, int deviceMaxSegments, long transferSize) {
        return chunks ? (int) Math.min(deviceMaxSegments - segments, segments + (transferSize - 1) / chunkSize) : 0;
    }

    /** Registers a buffer or a mapped file by the first method that can take it. */
    Registration register(ProtectionDomain domain, long address, long length, Set<Privilege> privileges) {
        if (methods.get(0) == Method.ODP) {
            // The implicit key covers the whole process, so a peer must never get it.
            if (implicit && privileges.stream().allMatch(Privilege.LOCAL_WRITE::equals)) {
                placement.applyToForeign(address, length);
                return domain.registerImplicitly(address, length, privileges, prefetch);
            }
            if (length <= odpMaxSize && !privileges.contains(Privilege.REMOTE_ATOMIC)) {
                placement.applyToForeign(address, length);
                return domain.registerOnDemand(address, length, privileges, prefetch);
            }
            if (methods.size() == 1) {
                throw new DatException(
                        ReturnType.MODEL_NOT_SUPPORTED,
                        "cannot register " + length + " bytes with " + privileges
                                + " for on-demand paging, which does not support REMOTE_ATOMIC and is limited to "
                                + odpMaxSize + " bytes (" + Setting.JDAPL_ODP_MAX_SIZE + "); add direct to "
                                + Setting.JDAPL_REG_METHODS + " so that such memory is pinned instead");
            }
        }
        return pin(domain, address, length, privileges);
    }

    /** Registers memory that stays in RAM, in chunks if it is large. */
    Registration pin(ProtectionDomain domain, long address, long length, Set<Privilege> privileges) {
        long count = (address + length - 1) / chunkSize - address / chunkSize + 1;
        if (!isChunked(length) || count == 1) {
            return domain.register(address, length, privileges);
        }
        if (count > RemoteRegion.MAX_CHUNKS) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "registering " + length + " bytes needs " + count
                            + " chunks (separately registered parts), but a region has at most "
                            + RemoteRegion.MAX_CHUNKS + "; raise " + Setting.JDAPL_CHUNK_SIZE);
        }
        try {
            return new ChunkedRegistration(
                    address,
                    length,
                    chunkSize,
                    (int) count,
                    new ParallelRegistrar(bindsThreads),
                    (start, size) -> domain.register(start, size, privileges));
        } catch (DatException e) {
            throw new DatException(
                    e.type(),
                    "cannot register " + length + " bytes, because one of the " + count
                            + " chunks (separately registered parts) failed: " + e.getMessage(),
                    e);
        }
    }

    private static List<Method> readMethods(Settings settings, boolean onDemand) {
        Set<Method> methods = new LinkedHashSet<>();
        for (String word : settings.text(Setting.JDAPL_REG_METHODS)
                .orElse("cache,odp,direct")
                .split("\\s*[,;]\\s*|\\s+", -1)) {
            methods.add(
                    switch (word.toLowerCase(Locale.ROOT)) {
                        case "cache", "rcache" -> Method.CACHE;
                        case "odp", "on-demand" -> Method.ODP;
                        case "direct" -> Method.DIRECT;
                        default ->
                            throw settings.invalid(
                                    Setting.JDAPL_REG_METHODS,
                                    "a comma-separated list of one or more of cache, odp and direct");
                    });
        }
        if (!onDemand) {
            methods.remove(Method.ODP);
        }
        if (methods.isEmpty()) {
            throw settings.invalid(
                    Setting.JDAPL_REG_METHODS,
                    "a list with cache or direct in it, since this adapter has no on-demand paging");
        }
        return List.copyOf(methods);
    }
}
