/** What the tests and the benchmark on Netty share. */
@NullMarked
package org.jdapl.frameworks.netty;

import org.jspecify.annotations.NullMarked;
