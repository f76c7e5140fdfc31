/**
 * The {@code dtestx} command, which checks immediate data, atomic operations and datagrams against itself or C's
 * dtestx. This package may use {@code cli}, {@code pair} and {@code dtest.common}. Start at {@code DtestxCommand}, and
 * then read {@code RcTest} or {@code UdTest}.
 */
@NullMarked
package org.jdapl.tools.dtest.ext;

import org.jspecify.annotations.NullMarked;
