/** Runs Netty's own socket tests on jdapl's provider. */
@NullMarked
package org.jdapl.frameworks.netty.suite;

import org.jspecify.annotations.NullMarked;
