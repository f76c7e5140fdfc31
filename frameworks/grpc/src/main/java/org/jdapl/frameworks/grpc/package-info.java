/** An echo service on gRPC, with clients that check it and time it. */
@NullMarked
package org.jdapl.frameworks.grpc;

import org.jspecify.annotations.NullMarked;
