/**
 * Native memory: mappings, sealed memory files, and unchecked loads and stores. It uses only {@code os}. Start with
 * {@code Mapping}, which explains why closing a region cannot crash the JVM, and then read {@code RawMemory}.
 */
@NullMarked
package org.jdapl.internal.common.buffer;

import org.jspecify.annotations.NullMarked;
