/**
 * The {@code dtestcm} command, which times many connections against itself or C's dtestcm. This package may use {@code
 * cli}, {@code pair} and {@code dtest.common}. Start at {@code DtestcmCommand}.
 */
@NullMarked
package org.jdapl.tools.dtest.cm;

import org.jspecify.annotations.NullMarked;
