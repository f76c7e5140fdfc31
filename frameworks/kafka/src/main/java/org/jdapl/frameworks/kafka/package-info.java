/** A producer and a consumer for Kafka, whose broker is on the same class path. */
@NullMarked
package org.jdapl.frameworks.kafka;

import org.jspecify.annotations.NullMarked;
