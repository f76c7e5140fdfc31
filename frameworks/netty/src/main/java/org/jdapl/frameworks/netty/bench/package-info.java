/** Measures Netty on jdapl's provider beside Netty on the JDK's. */
@NullMarked
package org.jdapl.frameworks.netty.bench;

import org.jspecify.annotations.NullMarked;
