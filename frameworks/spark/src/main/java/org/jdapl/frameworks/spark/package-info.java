/** A shuffle on Spark. */
@NullMarked
package org.jdapl.frameworks.spark;

import org.jspecify.annotations.NullMarked;
