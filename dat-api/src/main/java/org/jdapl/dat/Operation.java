package org.jdapl.dat;

/** The kind of a posted operation. */
public enum Operation {
    /** A message to the peer. */
    SEND,
    /** A message from the peer. */
    RECEIVE,
    /** A write into the peer's memory. */
    RDMA_WRITE,
    /** A read from the peer's memory. */
    RDMA_READ,
    /** A write into the peer's memory that also gives the peer an event with a 32-bit value, the immediate data. */
    RDMA_WRITE_WITH_IMMEDIATE,
    /**
     * A receive that the peer's RDMA write with immediate data consumed. The event's length is the length of that
     * write.
     */
    RECEIVE_IMMEDIATE,
    /** An atomic addition to a 64-bit word in the peer's memory. */
    FETCH_AND_ADD,
    /** An atomic replacement of a 64-bit word in the peer's memory, if the word has the expected value. */
    COMPARE_AND_SWAP,
    /** A message to the peer that also unbinds one of the peer's memory windows. */
    SEND_WITH_INVALIDATE,
    /** A message from the peer that also unbound a local memory window. */
    RECEIVE_INVALIDATE,
    /** The binding of a {@link MemoryWindow} to a range of a region. */
    BIND,
    /** The unbinding of a {@link MemoryWindow}, which revokes its key. */
    UNBIND
}
