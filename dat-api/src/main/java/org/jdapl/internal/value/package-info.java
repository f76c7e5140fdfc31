/**
 * The one parser for each kind of value that people type into settings, options, files and the API. It is in the API's
 * jar because every module needs it, but it is no part of the API. Start with {@link org.jdapl.internal.value.Values}.
 */
@NullMarked
package org.jdapl.internal.value;

import org.jspecify.annotations.NullMarked;
