/** Internal: settings and logging. */
@NullMarked
package org.jdapl.internal.common.config;

import org.jspecify.annotations.NullMarked;
