/**
 * The connection manager for the entries of C DAPL's cma, in which the kernel's rdma_cm sets up the connections. The
 * state machine sees librdmacm only through {@code CmaChannel} and {@code CmaId}, so that tests can replace the
 * library. This package may use all others of the provider. Start with {@code CmaConnectionManager}, and then read
 * {@code CmaConnection}.
 */
@NullMarked
package org.jdapl.internal.openib.cma;

import org.jspecify.annotations.NullMarked;
