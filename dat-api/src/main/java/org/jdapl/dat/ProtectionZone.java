package org.jdapl.dat;

import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * A group of endpoints and the memory regions that they, and their peers, may use (C's PZ, and a protection domain in
 * verbs). Closing it closes them all ({@code dat_pz_free}).
 */
public interface ProtectionZone extends DatObject {
    /** Returns the adapter that this zone belongs to ({@code dat_pz_query}). */
    InterfaceAdapter adapter();

    /**
     * Allocates and registers at least a byte of zeroed, page-aligned memory, which closing the region releases ({@code dat_lmr_create}).
     * This is the fastest memory on every device.
     */
    LocalMemoryRegion allocate(long length, Privilege... privileges);

    /**
     * Maps and registers the whole of an existing file, until the region is closed. With a write privilege, changes
     * reach the file. Without one, the file is opened and mapped read-only. An empty file gives a region of no bytes.
     * On verbs before Linux 6.2 a read-only region is a copy, which does not show later changes to the file.
     */
    LocalMemoryRegion map(Path file, Privilege... privileges);

    /** Maps and registers a part of a file, as {@link #map(Path, Privilege...)} does the whole. */
    LocalMemoryRegion map(Path file, long offset, long length, Privilege... privileges);

    /**
     * Registers a direct buffer from its position to its limit, and keeps it alive until the region is closed
     * ({@code dat_lmr_create}). If the buffer belongs to an {@code Arena}, closing the arena closes the region. Do not
     * free the buffer by other means before then. A read-only buffer can have no write privilege. Remote privileges,
     * here and for a file, need {@link Capability#REMOTE_ACCESS_TO_ANY_MEMORY}.
     *
     * @throws DatException {@code INVALID_PARAMETER} for a heap buffer, or if the buffer's arena is closed, or is
     *     confined to another thread that has never registered this memory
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
     * Registers a range of a dma-buf, which is how a GPU's driver exports its memory. The region is
     * {@linkplain LocalMemoryRegion#isDeviceMemory device memory}. The caller keeps the descriptor, and may close it once
     * this returns. Register a zone's first device memory before you create its first endpoint.
     *
     * @param descriptor a file descriptor of this process
     * @throws DatException {@code MODEL_NOT_SUPPORTED} without {@link Capability#DMA_BUF}. {@code INVALID_PARAMETER} if
     *     the descriptor is no dma-buf, or the range lies outside it. {@code INVALID_STATE} for {@code LOCAL_WRITE} if the
     *     zone has had an endpoint whose short messages the CPU copies, as on mlx5
     */
    default LocalMemoryRegion registerDmaBuf(int descriptor, long offset, long length, Privilege... privileges) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot register a dma-buf");
    }

    /**
     * Registers device memory by its address, such as one from {@code cudaMalloc}, through the kernel's peer-memory driver.
     * The rules of {@link #registerDmaBuf} apply. Close the region before you free the memory.
     *
     * @throws DatException {@code MODEL_NOT_SUPPORTED} without {@link Capability#PEER_MEMORY}. {@code INVALID_PARAMETER}
     *     for the host's own memory, or if no driver knows the range
     */
    default LocalMemoryRegion registerPeerMemory(long address, long length, Privilege... privileges) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot register peer memory");
    }

    /**
     * Creates a pool of from 1 to 1,048,576 buffers, in one {@linkplain #allocate allocated} region. With a remote
     * privilege, the key of one buffer also reaches the others.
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

    /** Creates an unbound window ({@code dat_rmr_create}, {@code dat_rmr_create_for_ep}). */
    MemoryWindow createMemoryWindow();

    /**
     * Creates an address handle for a datagram endpoint, given its {@link Endpoint#localAddress} or an
     * {@link Event#sender}. The peer's process takes no part. On RoCE the call waits for the kernel to resolve the
     * host's Ethernet address, which takes about a second if the host is down.
     *
     * @throws DatException {@code INVALID_ADDRESS} if the address is not a fabric address, or there is no path
     */
    AddressHandle createAddressHandle(IaAddress endpoint);
}
