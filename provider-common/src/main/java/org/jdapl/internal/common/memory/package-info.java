/** Internal. How memory gets registered, on any device: by which method, and whole or in chunks. */
@NullMarked
package org.jdapl.internal.common.memory;

import org.jspecify.annotations.NullMarked;
