/**
 * Endpoints, their connection state machines, service points and connection requests. This package may use all other
 * subpackages of {@code core}, but not {@code core} itself. Start reading at {@link
 * org.jdapl.internal.common.core.endpoint.DatEp}.
 */
@NullMarked
package org.jdapl.internal.common.core.endpoint;

import org.jspecify.annotations.NullMarked;
