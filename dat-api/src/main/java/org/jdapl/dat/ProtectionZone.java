package org.jdapl.dat;

import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * A group of endpoints and memory regions (C's protection zone, PZ, and a protection domain in verbs). An endpoint and
 * its peer can access only the regions of the endpoint's zone, so separate zones keep peers out of each other's memory.
 * Closing a zone closes all objects in it ({@code dat_pz_free}).
 */
public interface ProtectionZone extends DatObject {
    /** Returns the adapter that this zone belongs to ({@code dat_pz_query}). */
    InterfaceAdapter adapter();

    /**
     * Allocates and registers zeroed, page-aligned memory ({@code dat_lmr_create}). Closing the region frees the
     * memory. Prefer this method where you can, because allocated memory is the fastest kind on every device.
     *
     * @param length in bytes; at least 1
     */
    LocalMemoryRegion allocate(long length, Privilege... privileges);

    /**
     * Maps and registers the whole of an existing file, until the region is closed. With a write privilege, changes to
     * the region are written to the file. Without a write privilege, the file is opened and mapped read-only. An empty
     * file gives a region of length 0.
     *
     * <p>On a verbs device before Linux 6.2, a read-only region is a copy of the file, and does not show later changes
     * to the file.
     */
    LocalMemoryRegion map(Path file, Privilege... privileges);

    /** Maps and registers a part of a file. The rules of {@link #map(Path, Privilege...)} apply. */
    LocalMemoryRegion map(Path file, long offset, long length, Privilege... privileges);

    /**
     * Registers a direct buffer from its position to its limit ({@code dat_lmr_create}). The region keeps the buffer
     * from being garbage-collected until the region is closed. If the buffer belongs to an {@code Arena}, closing the
     * arena closes the region. Do not free the buffer in any other way while the region is open.
     *
     * <p>A read-only buffer cannot have a write privilege. Remote privileges on a registered buffer or a mapped file
     * need {@link Capability#REMOTE_ACCESS_TO_ANY_MEMORY}.
     *
     * @throws DatException {@code INVALID_PARAMETER} for a heap buffer, if the buffer's arena is closed, or if the
     *     arena is confined to another thread that has never registered this memory
     */
    LocalMemoryRegion register(ByteBuffer buffer, Privilege... privileges);

    /**
     * Registers a native {@code java.lang.foreign.MemorySegment} of any size, by the rules of {@link #register}. The
     * parameter is an {@code Object} because Java 17 lacks that type.
     *
     * @throws DatException {@code MODEL_NOT_SUPPORTED} before Java 22. {@code INVALID_PARAMETER} for a heap segment or
     *     any other object, or if the segment's arena is closed, or is confined to another thread that has never
     *     registered this memory
     */
    default LocalMemoryRegion registerSegment(Object segment, Privilege... privileges) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot register a MemorySegment");
    }

    /**
     * Registers a range of a dma-buf, the Linux file descriptor through which a GPU's driver exports its memory. The
     * region is {@linkplain LocalMemoryRegion#isDeviceMemory device memory}. The caller still owns the descriptor, and
     * may close it as soon as this method returns.
     *
     * <p>Register the zone's first device memory before you create the zone's first endpoint. On some cards, such as
     * mlx5, an endpoint otherwise has the CPU copy short messages into their receives, which is impossible for device
     * memory.
     *
     * @param descriptor a file descriptor of this process
     * @throws DatException {@code MODEL_NOT_SUPPORTED} without {@link Capability#DMA_BUF}. {@code INVALID_PARAMETER} if
     *     the descriptor is not a dma-buf, or the range is outside the dma-buf. {@code INVALID_STATE} if
     *     {@code LOCAL_WRITE} is requested and the zone has had an endpoint whose short messages the CPU copies
     */
    default LocalMemoryRegion registerDmaBuf(int descriptor, long offset, long length, Privilege... privileges) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot register a dma-buf");
    }

    /**
     * Registers device memory by its address, such as an address from {@code cudaMalloc}, through the kernel's
     * peer-memory driver. The rules of {@link #registerDmaBuf} apply. Close the region before you free the memory.
     *
     * @throws DatException {@code MODEL_NOT_SUPPORTED} without {@link Capability#PEER_MEMORY}.
     *     {@code INVALID_PARAMETER} if the range is ordinary host memory, or if no driver recognizes the range
     */
    default LocalMemoryRegion registerPeerMemory(long address, long length, Privilege... privileges) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot register peer memory");
    }

    /**
     * Creates a pool of 1 to 1,048,576 buffers, in one {@linkplain #allocate allocated} region. The buffers share that
     * region's key, so with a remote privilege, a peer that has the key of one buffer can access all of them.
     */
    default BufferPool createBufferPool(int bufferCount, int bufferSize, Privilege... privileges) {
        throw new DatException(ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " has no buffer pools");
    }

    /** Creates a cache of registrations with default options. */
    default RegistrationCache createRegistrationCache() {
        return createRegistrationCache(CacheOptions.builder().build());
    }

    /** Creates a cache of registrations. */
    RegistrationCache createRegistrationCache(CacheOptions options);

    /** Creates an endpoint with default options and all its events on one dispatcher ({@code dat_ep_create}). */
    default Endpoint createEndpoint(EventDispatcher events) {
        return createEndpoint(EndpointOptions.builder(events).build());
    }

    /** Creates an endpoint ({@code dat_ep_create}). */
    Endpoint createEndpoint(EndpointOptions options);

    /**
     * Creates a receive queue for several endpoints of this zone to share ({@code dat_srq_create}).
     *
     * @see EndpointOptions.Builder#sharedReceiveQueue
     */
    SharedReceiveQueue createSharedReceiveQueue(int depth, int maxSegments);

    /** Creates a memory window, which starts as unbound ({@code dat_rmr_create}, {@code dat_rmr_create_for_ep}). */
    MemoryWindow createMemoryWindow();

    /**
     * Creates an address handle for sending datagrams to an endpoint. The address is that endpoint's
     * {@link Endpoint#localAddress}, or the {@link Event#sender} of a datagram from it. The peer's process is not
     * involved. On RoCE (RDMA over Converged Ethernet), the call waits for the kernel to resolve the host's Ethernet
     * address, which takes about a second if the host is down.
     *
     * @throws DatException {@code INVALID_ADDRESS} if the address is not a fabric address, or there is no network path
     *     to it
     */
    AddressHandle createAddressHandle(IaAddress endpoint);
}
