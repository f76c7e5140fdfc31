/**
 * Both sides of dapltest's transaction and performance tests. This package may use {@code dapltest.wire}, {@code cli}, {@code pair} and {@code dtest.common}. Start at {@code TransactionThread}.
 */
@NullMarked
package org.jdapl.tools.dapltest.run;

import org.jspecify.annotations.NullMarked;
