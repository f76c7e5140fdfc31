/** Internal: reading the text files that people write. */
@NullMarked
package org.jdapl.internal.text;

import org.jspecify.annotations.NullMarked;
