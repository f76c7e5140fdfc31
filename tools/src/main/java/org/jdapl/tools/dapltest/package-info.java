/**
 * The {@code dapltest} command, which accepts a fabric against itself or C's dapltest: its command line, its client and its limit test. This package may use its subpackages, {@code cli}, {@code pair} and {@code dtest.common}. Start at {@code DapltestCommand}.
 */
@NullMarked
package org.jdapl.tools.dapltest;

import org.jspecify.annotations.NullMarked;
