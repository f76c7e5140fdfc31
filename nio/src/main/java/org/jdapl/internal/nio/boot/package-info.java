/**
 * Loads the rest of the provider. In the self-contained jar, only this package and the public one are visible to the application.
 */
@NullMarked
package org.jdapl.internal.nio.boot;

import org.jspecify.annotations.NullMarked;
