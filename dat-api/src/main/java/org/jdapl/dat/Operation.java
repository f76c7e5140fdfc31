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
    /** A write into the peer's memory that the peer is told of. */
    RDMA_WRITE_WITH_IMMEDIATE,
    /** A receive that the peer's write with immediate data used up. The length is that of the write. */
    RECEIVE_IMMEDIATE,
    /** An atomic addition to a word of the peer's. */
    FETCH_AND_ADD,
    /** An atomic replacement of a word of the peer's, if it has the expected value. */
    COMPARE_AND_SWAP,
    /** A message to the peer that also unbinds one of its windows. */
    SEND_WITH_INVALIDATE,
    /** A message from the peer that has unbound a window of this side. */
    RECEIVE_INVALIDATE,
    /** The binding of a window. */
    BIND,
    /** The unbinding of a window. */
    UNBIND
}
