/**
 * Bindings to libibverbs and librdmacm: their functions, struct layouts and constants, under C's names. This package
 * uses no other package of the provider. Start with {@link org.jdapl.internal.openib.ffi.VerbsLibrary}.
 */
@NullMarked
package org.jdapl.internal.openib.ffi;

import org.jspecify.annotations.NullMarked;
