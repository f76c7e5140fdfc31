/**
 * The lowest layer of the providers: the C library, error numbers, file descriptors, threads and sleeping. It uses only
 * the public API, for its exceptions. Start with {@code Libc}, and then read {@code Backoff}, which has the rule that
 * no thread sleeps under a queue lock.
 */
@NullMarked
package org.jdapl.internal.common.os;

import org.jspecify.annotations.NullMarked;
