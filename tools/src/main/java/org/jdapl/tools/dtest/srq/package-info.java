/**
 * The {@code dtestsrq} command, which checks messages on a shared receive queue (SRQ) against itself or C's dtestsrq.
 * This package may use {@code cli}, {@code pair} and {@code dtest.common}. Start at {@code DtestsrqCommand}.
 */
@NullMarked
package org.jdapl.tools.dtest.srq;

import org.jspecify.annotations.NullMarked;
