/**
 * The harness that the ports of C DAPL's dtest, dtestcm, dtestsrq and dtestx share: options, timed resources, output
 * and checks. This package may use {@code cli} and {@code pair}. Start at {@code AbstractResources}.
 */
@NullMarked
package org.jdapl.tools.dtest.common;

import org.jspecify.annotations.NullMarked;
