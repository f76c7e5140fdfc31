/**
 * The {@code dtest} command, which checks RDMA writes, RDMA reads and messages against itself or C's dtest. This
 * package may use {@code cli}, {@code pair} and {@code dtest.common}. Start at {@code DtestCommand}.
 */
@NullMarked
package org.jdapl.tools.dtest;

import org.jspecify.annotations.NullMarked;
